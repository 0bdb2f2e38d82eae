// A first `goto` takes a learned boot only where that equals a real load.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { WebSocketServer } from 'ws';
import { useRelay } from './lib/playwright.mjs';

/** Serves an app that runs `script`, and loads it until the daemon has a template for it. */
async function learn(t, script, { body = '', args, routes } = {}) {
  const app = { script, seen: [], headers: {} };
  const send = (type, text) => (request, response) => {
    app.seen.push(`${request.method} ${request.url}`);
    response.writeHead(200, { 'content-type': type, ...app.headers }).end(text());
  };
  const relay = await useRelay(t, {
    '/': send('text/html', () => `<!doctype html><p></p>${body}<script src=/app.js></script>`),
    '/app.js': send('text/javascript', () => `const show = (text) => document.querySelector('p').append(text); ${app.script}`),
    '/data': send('text/plain', () => app.data ?? 'old'),
    '/start': (_, response) => response.writeHead(302, { location: '/' }).end(),
    ...routes,
  }, args);
  /** Gives the page's text, and whether the boot was adopted. */
  app.visit = async ({ options, before, after, url = app.url ?? '/' } = {}) => {
    const [page, earlier] = [await relay.newPage(options), (await relay.status()).adoption.adopted];
    await before?.(page);
    const response = await page.goto(url);
    await after?.(page, response);
    await expect(page.locator('p')).not.toBeEmpty();
    const text = await page.locator('p').textContent();
    await page.close();
    return [text, (await relay.status()).adoption.adopted > earlier];
  };
  app.teach = async (visit) => {
    const learned = async () => (await relay.status()).templates.filter(({ name }) => name.startsWith('(learned')).length;
    const known = await learned();
    await app.visit(visit);
    await app.visit(visit);
    await expect.poll(learned, { timeout: 30_000 }).toBeGreaterThan(known);
    app.seen.length = 0;
  };
  if (!args) await app.teach();
  return Object.assign(app, relay);
}

// A boot is never adopted across a quarter of an hour.
const QUARTER_MS = 15 * 60_000;
test.beforeEach(() => sleep(Date.now() % QUARTER_MS > QUARTER_MS - 20_000 ? QUARTER_MS - Date.now() % QUARTER_MS : 0));

test('an adopted page sends its own requests, and the server sees each once', async (t) => {
  const app = await learn(t, `fetch('/data', { method: 'POST' }).then((reply) => reply.text()).then(show)`);
  app.data = 'seeded';
  assert.deepEqual(await app.visit(), ['seeded', true]);
  assert.deepEqual(app.seen, ['GET /', 'GET /app.js', 'POST /data']);
  const mock = (page) => page.route('**/data', (route) => route.fulfill({ body: 'mocked' }));
  assert.deepEqual(await app.visit({ before: mock }), ['mocked', true]);
});

test('the client hears what it would of a real load', async (t) => {
  const app = await learn(t, `console.log('up', { a: 1 }); show('up'); throw new Error('late')`, { body: '<iframe name=inner src=/data></iframe>' });
  app.url = '/start';
  async function listen() {
    const heard = [];
    const before = (page) => {
      page.on('response', (response) => heard.push(`${response.status()} ${response.url()}`));
      page.on('console', (message) => heard.push(`${message.text()} at ${message.location().url}`));
      page.on('pageerror', (error) => heard.push(error.message));
      page.on('framenavigated', (frame) => heard.push(`${frame.name()} ${frame.url()}`));
      page.on('load', () => heard.push('load'));
    };
    const after = async (page, response) => heard.push(response.request().redirectedFrom().url(), await response.text(), page.frames().length);
    const [, isAdopted] = await app.visit({ before, after });
    return [heard.sort(), isAdopted];
  }
  const [real] = await listen();
  await app.teach();
  assert.deepEqual(await listen(), [real, true]);
});

test('a change on the server is loaded, still with each request once', async (t) => {
  const app = await learn(t, `show('one' + document.cookie)`);
  app.script = `show('two' + document.cookie)`;
  assert.deepEqual(await app.visit(), ['two', false]);
  assert.deepEqual(app.seen, ['GET /', 'GET /app.js']);
  Object.assign(app, { script: `show('one' + document.cookie)`, headers: { 'set-cookie': 'id=7' } });
  assert.deepEqual(await app.visit(), ['oneid=7', false]);
});

test('what a test sets up first reaches the boot', async (t) => {
  const app = await learn(t, `show([window.flag, document.cookie, innerWidth, navigator.language].join('|'))`);
  const setups = {
    'yes||1280|en-US': { before: (page) => page.addInitScript('window.flag = "yes"') },
    '|a=b|1280|en-US': { before: (page) => page.context().addCookies([{ name: 'a', value: 'b', url: app.site.origin }]) },
    '||500|en-US': { before: (page) => page.setViewportSize({ width: 500, height: 500 }) },
    '||1280|de': { options: { locale: 'de' } },
    routed: { before: (page) => page.route('**/*.js', (route) => route.fulfill({ body: `document.querySelector('p').append('routed')` })) },
  };
  for (const [text, visit] of Object.entries(setups)) assert.deepEqual(await app.visit(visit), [text, false]);
  assert.deepEqual(await app.visit(), ['||1280|en-US', true]);
});

test('the timers of a boot stand still until it is adopted', async (t) => {
  const app = await learn(t, `show('toast'); setTimeout(() => show(' gone'), 2000); window.started = performance.now()`);
  const after = async (page) => assert.ok(await page.evaluate('performance.now() - started') < 2000);
  assert.deepEqual(await app.visit({ before: () => sleep(2100), after }), ['toast', true]);
});

const UNREPEATABLE = {
  'crypto': 'window.id = crypto.randomUUID(); show("up")',
  'a random number that shows later': 'const id = Math.random(); setTimeout(() => show(id), 200)',
  'the minute': 'show(new Date().getMinutes())',
  'a random number in storage': 'sessionStorage.id = Math.random(); show("up")',
  'a random number in a request': 'fetch("/data", { method: "POST", body: Math.random() }); show("up")',
  'a synchronous request': 'const request = new XMLHttpRequest(); request.open("GET", "/data", false); request.send(); show(request.response)',
  'a dialog': 'show(confirm())',
};
for (const [name, script] of Object.entries(UNREPEATABLE)) {
  test(`a boot with ${name} is never adopted`, async (t) => {
    const app = await learn(t, script);
    assert.equal((await app.visit())[1], false);
    assert.ok(Object.keys((await app.status()).adoption.refusals).some((reason) => reason.includes('cannot be reused')));
  });
}

test('a boot that renders in a chain of timeouts after load is adopted', async (t) => {
  const app = await learn(t, `onload = () => setTimeout(() => setTimeout(() => show('up')))`);
  assert.deepEqual(await app.visit(), ['up', true]);
});

test('an answer that the test holds back reaches a real load, once', async (t) => {
  let held;
  const style = (_, response) => {
    response.writeHead(200, { 'content-type': 'text/css' }).write('p { color: ');
    if (held) held.push(response);
    else response.end('red }');
  };
  const app = await learn(t, 'show("up")', { body: '<iframe srcdoc="<link rel=stylesheet href=/held.css><p>"></iframe>', routes: { '/held.css': style } });
  assert.deepEqual(await app.visit(), ['up', true]);
  held = [];
  const before = (page) => page.on('domcontentloaded', () => held[0].end('red }'));
  const after = (page) => expect(page.frameLocator('iframe').locator('p')).toHaveCSS('color', 'rgb(255, 0, 0)');
  assert.deepEqual(await app.visit({ before, after }), ['up', false]);
  assert.equal(held.length, 1);
});

test('a chunk that the app imports as it starts is checked too, and a slow one is not waited for', async (t) => {
  const chunk = { text: 'one', delayMs: 0, requests: 0 };
  const serve = (_, response) => setTimeout(() => {
    chunk.requests++;
    response.writeHead(200, { 'content-type': 'text/javascript' }).end(`export default '${chunk.text}'`);
  }, chunk.delayMs);
  const app = await learn(t, `import('/chunk.js').then((module) => show(module.default))`, { routes: { '/chunk.js': serve } });
  for (const text of ['one', 'two']) {
    Object.assign(chunk, { text, requests: 0 });
    assert.equal((await app.visit())[0], text);
    assert.equal(chunk.requests, 1);
  }
  chunk.delayMs = 1500;
  const after = async (page) => assert.equal(await page.locator('p').textContent(), '');
  await expect.poll(() => app.visit({ after }), { timeout: 30_000 }).toEqual(['two', true]);
});

test('a second goto replaces one that waits for the server', async (t) => {
  let onAsked;
  const front = (_, response) => (onAsked ? onAsked() : response.writeHead(200, { 'content-type': 'text/html' }).end('<p>up'));
  const app = await learn(t, '', { routes: { '/': front } });
  const [page, asked] = [await app.newPage(), new Promise((resolve) => (onAsked = resolve))];
  const first = assert.rejects(page.goto('/'), /ERR_ABORTED/);
  await asked;
  assert.equal(await (await page.goto('/data')).text(), 'old');
  await first;
});

test('--no-adopt learns nothing', async (t) => {
  const app = await learn(t, 'show("up")', { args: ['--no-adopt'] });
  for (let visit = 0; visit < 4; visit++) assert.deepEqual(await app.visit(), ['up', false]);
  assert.equal((await app.status()).templates.length, 1);
});

test('goto gives a nearby server time to accept a socket, and does not wait for a silent one', async (t) => {
  const app = await learn(t, `window.socket = new WebSocket('ws://' + location.host); show('ready')`);
  const sockets = new WebSocketServer({ noServer: true }), held = [];
  t.after(() => held.forEach((socket) => socket.destroy()));
  let delay = 20;
  app.site.server.on('upgrade', (request, socket, head) => {
    held.push(socket.on('error', () => {}));
    if (delay) setTimeout(() => sockets.handleUpgrade(request, socket, head, () => {}), delay);
  });
  const stateAfter = async (url) => {
    let state;
    await app.visit({ url, after: async (page) => state = await page.evaluate('socket.readyState') });
    return state;
  };
  // A busy machine may make the server late now and then.
  for (const url of [() => '/', () => `/?${Math.random()}`]) await expect.poll(() => stateAfter(url()), { timeout: 20_000 }).toBe(1);
  delay = 0;
  assert.equal(await stateAfter('/'), 0);
});
