// Starts the browser under test: Tine, or with BROWSER=chromium the reference that expected values come from.
import { execFileSync } from 'node:child_process';
import { after, before } from 'node:test';
import { chromium } from 'playwright-core';
import { serveSite } from './site.mjs';
import { startTine } from './tine.mjs';

export const isChromium = process.env.BROWSER === 'chromium';

async function openBrowser() {
  if (isChromium) {
    const executablePath = execFileSync('which', ['chromium-headless-shell'], { encoding: 'utf8' }).trim();
    const browser = await chromium.launch({ executablePath });
    return { browser, close: () => browser.close() };
  }
  const tine = await startTine();
  const browser = await chromium.connectOverCDP(tine.endpoint, { isLocal: true });
  return { browser, close: () => browser.close().then(tine.stop) };
}

/**
 * Starts a site and a browser for the tests of one file. `newPage(t, options)` gives a page in a context of its own,
 * which closes when the test `t` ends.
 */
export function useBrowser(siteOptions = {}) {
  let opened;
  const fixture = {
    async newPage(t, options) {
      const context = await opened.browser.newContext(options);
      context.setDefaultTimeout(10_000);
      t.after(() => context.close());
      return context.newPage();
    },
  };
  before(async () => {
    opened = await openBrowser();
    fixture.site = await serveSite(siteOptions);
  });
  after(() => Promise.all([fixture.site.close(), opened.close()]));
  return fixture;
}
