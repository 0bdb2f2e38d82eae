import { chromium, test as base } from '@playwright/test';
import { flows, ready } from './flows.mjs';

// Each connection is a fork, whose page is already booted.
const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
  async page({}, use) {
    const browser = await chromium.connectOverCDP(process.env.TINE_ENDPOINT);
    await use(browser.contexts()[0].pages()[0]);
    await browser.close();
  },
});

for (const [name, flow] of Object.entries(flows)) {
  test(name, async ({ page }) => {
    await ready(page);
    await flow(page);
  });
}
