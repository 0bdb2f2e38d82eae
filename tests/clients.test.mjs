// Stock clients on a booted React app.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { flows, ready } from '../demo/flows.mjs';
import { serveApp } from '../demo/serve.mjs';
import { startTine } from './lib/tine.mjs';

let app;
let tine;

before(async () => {
  app = await serveApp();
  tine = await startTine(['--prepare', app.url]);
});

after(() => Promise.all([tine.stop(), app.close()]));

for (const [name, flow] of Object.entries(flows)) {
  test(`Playwright ${name}`, async (t) => {
    const browser = await chromium.connectOverCDP(tine.endpoint);
    t.after(() => browser.close());
    const [page] = browser.contexts()[0].pages();
    await ready(page);
    await flow(page);
  });
}

test('Playwright cannot click a covered button', async (t) => {
  const browser = await chromium.connectOverCDP(tine.endpoint);
  t.after(() => browser.close());
  const [page] = browser.contexts()[0].pages();
  await page.getByLabel('Edit 2', { exact: true }).click();
  await assert.rejects(page.getByLabel('Delete 2', { exact: true }).click({ timeout: 1500 }), /intercepts pointer events/);
});

test('Puppeteer types, clicks, takes a screenshot and opens pages', async (t) => {
  const browser = await puppeteer.connect({ browserWSEndpoint: tine.endpoint });
  t.after(() => browser.disconnect());
  const [page] = await browser.pages();
  await page.type('input', 'garage');
  await page.click('[aria-label="Delete 3"]');
  assert.equal(await page.$eval('output', (output) => output.textContent), '39 orders');
  const png = Buffer.from(await page.screenshot());
  assert.deepEqual([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)], ['PNG', 800, 600]);

  const context = await browser.createBrowserContext();
  const fresh = await context.newPage();
  assert.equal((await fresh.goto(app.url)).status(), 200);
  await fresh.waitForSelector('tbody tr');
  await context.close();
  assert.equal((await browser.pages()).length, 1);
});

test('a raw client finds nodes by their ids', async (t) => {
  const browser = await puppeteer.connect({ browserWSEndpoint: tine.endpoint });
  t.after(() => browser.disconnect());
  const session = await (await browser.pages())[0].createCDPSession();
  const { root: { nodeId, nodeName, children } } = await session.send('DOM.getDocument');
  assert.deepEqual([nodeName, children.at(-1).localName], ['#document', 'html']);
  const found = await session.send('DOM.querySelector', { nodeId, selector: 'output' });
  assert.equal((await session.send('DOM.describeNode', found)).node.nodeName, 'OUTPUT');
  assert.equal((await session.send('DOM.querySelectorAll', { nodeId, selector: 'tbody tr' })).nodeIds.length, 50);
  assert.deepEqual(await session.send('DOM.querySelector', { nodeId, selector: 'video' }), { nodeId: 0 });
  await assert.rejects(session.send('DOM.querySelector', { nodeId, selector: '[' }), /DOM Error while querying/);
});
