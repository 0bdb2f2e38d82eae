// The demo's flows, many times over, as an ordinary Playwright suite.
import { test } from '@playwright/test';
import { flows, ready } from '../../demo/flows.mjs';

for (let round = 1; round <= Number(process.env.ROUNDS); round++) {
  for (const [name, flow] of Object.entries(flows)) {
    test(`${name}, round ${round}`, async ({ page }) => {
      await page.goto(process.env.APP_URL);
      await ready(page);
      await flow(page);
    });
  }
}
