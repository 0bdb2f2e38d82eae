// A client's own requests, routed WebSockets, HAR files and traces, over Playwright's own protocol.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { WebSocketServer } from 'ws';
import { useRelay } from './lib/playwright.mjs';
import { readTrace, replay } from './lib/reports.mjs';
import { useFolder } from './lib/tine.mjs';

const ROUTES = {
  '/': '<!doctype html><link rel="stylesheet" href="/a.css"><style></style><h1>Hello</h1><input><button onclick="console.warn(`hi`); oops()">Go</button>',
  '/a.css': 'h1 { color: red }',
  '/echo': async (request, response) => response.end(JSON.stringify({ method: request.method, url: request.url, body: await text(request), ...request.headers })),
  '/sign-in': (_, response) => response.writeHead(302, { 'set-cookie': 'user=1', location: '/echo' }).end(),
  '/private': ({ headers }, response) => response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic' }).end(headers.authorization ?? 'Who?'),
  '/zipped': (_, response) => response.writeHead(200, { 'content-encoding': 'gzip', 'content-type': 'text/plain' }).end(gzipSync('unpacked')),
  '/loop': (_, response) => response.writeHead(307, { location: '/loop' }).end(),
  '/reset': (request) => request.socket.destroy(),
  '/never': () => {},
};

test("page.request has the context's cookies, headers and credentials", async (t) => {
  const { newPage } = await useRelay(t, ROUTES);
  const page = await newPage({ extraHTTPHeaders: { 'x-team': 'a' }, userAgent: 'Agent', httpCredentials: { username: 'u', password: 'p' } });
  const echo = async (path, options, from = page) => (await from.request.fetch(path, options)).json();
  const redirected = await echo('/sign-in', { method: 'POST', data: 'dropped' });
  assert.deepEqual(['method', 'body', 'cookie', 'x-team', 'user-agent', 'authorization'].map((name) => redirected[name]), ['GET', '', 'user=1', 'a', 'Agent', undefined]);
  await page.goto('/');
  assert.equal(await page.evaluate('document.cookie'), 'user=1');
  assert.equal(await (await page.request.get('/private')).text(), 'Basic dTpw');
  const eager = await newPage({ httpCredentials: { username: 'u', password: 'p', send: 'always' } });
  assert.equal((await echo('/echo', {}, eager)).authorization, 'Basic dTpw');

  const json = await echo('/echo', { method: 'PUT', data: { a: 1 }, params: { q: 'x y' } });
  assert.deepEqual([json.url, json.body, json['content-type']], ['/echo?q=x+y', '{"a":1}', 'application/json']);
  assert.equal((await echo('/echo', { method: 'POST', form: { a: '&' } })).body, 'a=%26');
  const parts = await echo('/echo', { method: 'POST', multipart: { a: '1', b: { name: 'b".txt', mimeType: 'text/plain', buffer: Buffer.from('two') } } });
  const form = await new Response(parts.body, { headers: { 'content-type': parts['content-type'] } }).formData();
  assert.deepEqual([form.get('a'), form.get('b').name, await form.get('b').text()], ['1', 'b".txt', 'two']);

  await page.route('/fetched', async (route) => route.fulfill({ response: await route.fetch({ url: '/zipped' }) }));
  assert.equal(await page.evaluate(async () => (await fetch('/fetched')).text()), 'unpacked');
});

test('a request that fails says why', async (t) => {
  const { request } = await (await useRelay(t, ROUTES)).newPage();
  await assert.rejects(request.get('/private', { failOnStatusCode: true }), /401 Unauthorized\nResponse text:\nWho\?/);
  await assert.rejects(request.get('/loop'), /Max redirect count exceeded/);
  assert.equal((await request.get('/loop', { maxRedirects: 0 })).status(), 307);
  await assert.rejects(request.get('/reset', { maxRetries: 1 }), /Failed after 2 attempt/);
  await assert.rejects(request.get('/never', { timeout: 100 }), /Timeout 100ms exceeded[^]*→ GET http.*\/never/);
  await assert.rejects(request.get('/never', { signal: AbortSignal.timeout(100) }), /abort/i);
  await assert.rejects(request.get('file:///a.txt'), /Protocol "file:" not supported/);
});

test('a WebSocket can be mocked, changed on its way, or left alone', async (t) => {
  const { site, newPage } = await useRelay(t, ROUTES);
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.on('message', (data) => {
    socket.send(`server got ${data}`);
    socket.close(3001, 'done');
  }));
  const page = await newPage();
  await page.routeWebSocket('/mock', (socket) => socket.onMessage((message) => {
    socket.send(Buffer.from(`mock got ${message}`));
    socket.close({ code: 3002, reason: 'bye' });
  }));
  await page.context().routeWebSocket(/changed/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => server.send(message.toUpperCase()));
  });
  await page.goto('/');
  const talk = (path) => page.evaluate((address) => new Promise((resolve) => {
    const [socket, heard] = [new WebSocket(address), []];
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => socket.send('a');
    socket.onmessage = ({ data }) => heard.push(typeof data === 'string' ? data : `bytes: ${new TextDecoder().decode(data)}`);
    socket.onclose = ({ code, reason }) => resolve([...heard, code, reason]);
  }), path);
  assert.deepEqual(await talk('/mock'), ['bytes: mock got a', 3002, 'bye']);
  assert.deepEqual(await talk('/changed'), ['server got A', 3001, 'done']);
  assert.deepEqual(await talk('/other'), ['server got a', 3001, 'done']);
});

test('a HAR file is recorded, and answers in the place of the server', async (t) => {
  const [{ site, newPage }, folder] = [await useRelay(t, ROUTES), useFolder(t)];
  for (const recordHar of [{ path: `${folder}/all.zip` }, { path: `${folder}/css.har`, urlFilter: '**/*.css' }]) {
    const page = await newPage({ recordHar });
    await page.goto('/');
    await page.context().close();
  }
  const { entries } = JSON.parse(fs.readFileSync(`${folder}/css.har`)).log;
  assert.deepEqual(entries.map(({ request, response }) => [request.url, response.status, response.content.text]), [[`${site.origin}/a.css`, 200, ROUTES['/a.css']]]);
  site.close();
  const page = await newPage();
  await page.routeFromHAR(`${folder}/all.zip`);
  await page.goto('/');
  assert.equal(await page.locator('h1').evaluate((heading) => getComputedStyle(heading).color), 'rgb(255, 0, 0)');
});

test('a trace has actions, logs, errors, snapshots, the console and the network', async (t) => {
  const [page, path] = [await (await useRelay(t, ROUTES)).newPage(), `${useFolder(t)}/trace.zip`];
  const { tracing } = page.context();
  await assert.rejects(tracing.stop({ path }), /Must start tracing before stopping/);
  await tracing.start({ snapshots: true, screenshots: true });
  await page.goto('/');
  await page.evaluate(() => {
    document.querySelector('style').sheet.insertRule('input { color: blue }');
    document.querySelector('h1').attachShadow({ mode: 'open' }).innerHTML = '<b>Inside</b>';
  });
  await tracing.group('Form');
  await page.fill('input', 'typed');
  await page.click('button');
  await tracing.groupEnd();
  await page.request.get('/zipped');
  await assert.rejects(page.click('a', { timeout: 50 }));
  await tracing.stop({ path });

  const { events, of, resource } = readTrace(t, path);
  const [, , group, , click, , failed] = of('before');
  assert.deepEqual(of('before').map(({ method }) => method), ['goto', 'evaluateExpression', 'tracingGroup', 'fill', 'click', 'fetch', 'click']);
  assert.deepEqual([group.title, click.parentId, of('after').length], ['Form', group.callId, 7]);
  assert.match(of('after').find(({ callId }) => callId === failed.callId).error.message, /Timeout 50ms/);
  assert.ok(of('log').some(({ callId, message }) => callId === click.callId && message.includes('performing click action')));
  assert.deepEqual([of('console')[0].text, of('event')[0].params.error.error.name], ['hi', 'ReferenceError']);
  const bodies = of('resource-snapshot').map(({ snapshot }) => resource(snapshot.response.content._sha1));
  assert.deepEqual(bodies, [ROUTES['/'], ROUTES['/a.css'], 'unpacked']);

  const snapshots = of('frame-snapshot').map(({ snapshot }) => snapshot);
  const markup = replay(snapshots)[snapshots.findIndex(({ snapshotName }) => snapshotName === of('input')[0].inputSnapshot)];
  assert.match(markup, /<STYLE>input \{ color: blue; \}<\/STYLE>.*<H1><template __playwright_shadow_root_="open"><B>Inside<\/B><\/template>Hello<\/H1>/);
  assert.ok(markup.includes(`<INPUT __playwright_value_="typed"></INPUT><BUTTON __playwright_target__="${click.callId}">Go`), markup);
  const namedAt = (name) => events.findIndex((event) => [event.beforeSnapshot, event.inputSnapshot, event.afterSnapshot].includes(name));
  assert.ok(of('frame-snapshot').every((event) => namedAt(event.snapshot.snapshotName) < events.indexOf(event)), 'viewers need the name first');
  assert.equal(typeof snapshots.at(-1).html[0][0], 'number', 'a page that has not changed is only referred to');
});

test("a route's headers follow a redirect, without the type of a dropped body", async (t) => {
  const page = await (await useRelay(t, ROUTES)).newPage();
  await page.goto('/');
  await page.route('**/sign-in', (route) => route.continue({ headers: { ...route.request().headers(), 'x-team': 'a' } }));
  const sent = await page.evaluate(async () => (await fetch('/sign-in', { method: 'POST', body: 'dropped' })).json());
  assert.deepEqual([sent.method, sent['x-team'], sent['content-type']], ['GET', 'a', undefined]);
});
