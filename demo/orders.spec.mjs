// An ordinary Playwright suite, which knows nothing of Tine.
import { test } from '@playwright/test';
import { flows, ready } from './flows.mjs';

for (const [name, flow] of Object.entries(flows)) {
  test(name, async ({ page }) => {
    await page.goto(process.env.APP_URL);
    await ready(page);
    await flow(page);
  });
}
