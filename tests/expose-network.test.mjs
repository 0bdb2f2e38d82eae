// Playwright's `exposeNetwork`: the browser reaches some hosts through the client.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { WebSocketServer } from 'ws';
import { useSite } from './lib/site.mjs';
import { useTine } from './lib/tine.mjs';

/** The client takes this name for its own `localhost`. */
const CLIENT = 'local.playwright';

async function connect(t, exposeNetwork) {
  const browser = await chromium.connect(`${(await useTine(t)).endpoint}/playwright`, { exposeNetwork });
  t.after(() => browser.close());
  return browser;
}

test('documents, large bodies, synchronous requests and WebSockets go through the client', { timeout: 60_000 }, async (t) => {
  const large = randomBytes(5e6);
  const site = await useSite(t, {
    '/': '<title>Home</title>',
    '/large': (_, response) => response.setHeader('connection', 'close').end(large),
    '/hash': async (request, response) => response.end(createHash('sha1').update(await buffer(request)).digest('hex')),
  });
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.on('error', () => {}).send('welcome'));
  const browser = await connect(t, CLIENT);
  const visit = async () => {
    const page = await browser.newPage();
    await page.goto(site.origin.replace('127.0.0.1', CLIENT));
    return page.evaluate(async () => {
      const request = new XMLHttpRequest();
      request.open('POST', '/hash', false);
      request.send(await (await fetch('/large')).arrayBuffer());
      return [document.title, request.responseText, await new Promise((resolve) => new WebSocket('/').onmessage = ({ data }) => resolve(data))];
    });
  };
  const expected = ['Home', createHash('sha1').update(large).digest('hex'), 'welcome'];
  assert.deepEqual(await Promise.all([visit(), visit()]), [expected, expected]);
});

test('an adopted boot goes through the client too', { timeout: 60_000 }, async (t) => {
  let count = 0;
  const site = await useSite(t, { '/': '<script>answer = fetch("/count").then((response) => response.text())</script>', '/count': (_, response) => response.end(String(++count)) });
  const tine = await useTine(t);
  const browser = await chromium.connect(`${tine.endpoint}/playwright`, { exposeNetwork: CLIENT });
  t.after(() => browser.close());
  while (!/^tine_\w*adopted\w* [1-9]/m.test(await (await tine.get('/metrics')).text())) {
    const [page, expected] = [await browser.newPage(), String(count + 1)];
    await page.goto(site.origin.replace('127.0.0.1', CLIENT));
    assert.equal(await page.evaluate('answer'), expected);
    await page.close();
  }
});

test('only the hosts and ports of the rules do', { timeout: 60_000 }, async (t) => {
  const [exposed, direct] = [await useSite(t, {}), await useSite(t, {})];
  const page = await (await connect(t, `<loopback>:${new URL(exposed.origin).port}`)).newPage();
  for (const site of [exposed, direct]) site.close();
  await assert.rejects(page.goto(exposed.origin), /ERR_SOCKS_CONNECTION_FAILED/);
  await assert.rejects(page.goto(direct.origin), /ERR_CONNECTION_REFUSED/);
});
