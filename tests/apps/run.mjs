// Runs the flows of apps that are built on real frameworks and libraries. APPS=a,b picks folders.
// A flow fails if its page has an uncaught error.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { chromium } from 'playwright-core';
import { isChromium, useBrowser } from '../lib/browser.mjs';
import { serveSite } from '../lib/site.mjs';
import { startTine } from '../lib/tine.mjs';
import { APPS_FOLDER, buildApp } from './build.mjs';

const serveFiles = (root, { routes }) => serveSite({ root, routes: { '/': fs.readFileSync(path.join(root, 'index.html')), ...routes } });
const isApp = (name) => fs.existsSync(path.join(APPS_FOLDER, name, 'flows.mjs'));
const names = process.env.APPS?.split(',') ?? fs.readdirSync(APPS_FOLDER).filter(isApp);
const apps = await Promise.all(names.map(async (name) => [name, await import(`./${name}/flows.mjs`)]));
const fixture = useBrowser();

/** Gives each of the flows that `forkedFlows` names a fork of one template. */
async function runInForks(t, site, { flows, forkedFlows }) {
  const tine = await startTine(['--prepare', `${site.origin}/`]);
  t.after(tine.stop);
  for (const title of forkedFlows) {
    const browser = await chromium.connectOverCDP(tine.endpoint);
    await flows[title](browser.contexts()[0].pages()[0]).finally(() => browser.close());
  }
}

for (const [name, app] of apps) {
  describe(name, () => {
    let site;
    before(async () => { site = await (app.serve ?? serveFiles)(await buildApp(name, app), app); });
    after(() => site?.close());
    for (const [title, flow] of Object.entries(app.flows)) {
      test(title, { timeout: 90_000 }, async (t) => {
        const page = await fixture.newPage(t, { baseURL: site.origin, ...app.contextOptions });
        const uncaught = [];
        page.on('pageerror', (error) => {
          uncaught.push(error.message);
          t.diagnostic(`uncaught: ${error.message}`);
        });
        await page.goto('/', { timeout: 30_000 });
        await flow(page);
        assert.deepEqual(uncaught, []);
      });
    }
    if (app.forkedFlows && !isChromium) test('runs in forks of the booted app', (t) => runInForks(t, site, app));
  });
}
