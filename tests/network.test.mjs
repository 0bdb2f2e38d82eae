// What crosses the wire, and what a client can do with it.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { WebSocketServer } from 'ws';
import { useBrowser } from './lib/browser.mjs';

const LONG_TEXT = Array.from({ length: 50_000 }, (_, index) => index).join();
const encoded = (coding, body) => (_, response) => response.writeHead(200, { 'content-encoding': coding }).end(body);

const counts = {};
const farewells = new EventEmitter();

const fixture = useBrowser({ routes: {
  '/': '<a href="/note" download="note.txt">Save</a>',
  '/note': 'a note',
  '/farewell': `<a href=/note ping=/heard?ping>Leave</a>
    <script>onpagehide = () => fetch('/heard?fetch', { method: 'POST', body: 'bye', keepalive: true })</script>`,
  async '/heard'(request, response, url) {
    farewells.emit(url.search, await text(request));
    response.end();
  },
  '/broken-link': '<a href="/reply?status=404&body=gone" download>Save</a>',
  '/late-body'(_, response) {
    response.writeHead(200, { 'content-type': 'text/html' }).flushHeaders();
    setTimeout(() => response.end('<script>hasRun = true</script>'), 2);
  },
  '/headers': (request, response) => response.end(JSON.stringify(request.headers)),
  '/counted'(request, response, url) {
    const count = (counts[url.search] = (counts[url.search] ?? 0) + 1);
    response.writeHead(request.headers['if-none-match'] ? 304 : 200, Object.fromEntries(url.searchParams)).end(`${count}`);
  },
  '/private'(request, response) {
    if (request.headers.authorization === `Basic ${btoa('ann:secret')}`) return response.end('welcome');
    response.writeHead(401, { 'www-authenticate': 'Basic realm="staff"' }).end('refused');
  },
  '/events'(request, response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(request.headers['last-event-id'] ? 'event: end\ndata: again\n\n' : 'retry: 1\nid: 7\ndata: a\ndata: b\n\n');
  },
  '/refresh': '<meta http-equiv=Refresh content="0; URL=\'/note\'">',
  '/shy': '<meta name=referrer content=origin>',
  '/gzip': encoded('GZIP', zlib.gzipSync(LONG_TEXT)),
  '/deflate': encoded('deflate', zlib.deflateSync(LONG_TEXT)),
  '/raw-deflate': encoded('deflate', zlib.deflateRawSync(LONG_TEXT)),
  '/br': encoded('br', zlib.brotliCompressSync(LONG_TEXT.repeat(4))),
  '/corrupt': encoded('gzip', 'this was never compressed'),
} });

async function open(t) {
  const page = await fixture.newPage(t);
  await page.goto(fixture.site.origin);
  return [page, (path) => page.evaluate((url) => fetch(url).then((response) => response.text()), path)];
}

test('compressed responses are decoded, and corrupt ones fail', async (t) => {
  const [, read] = await open(t);
  assert.equal(await read('/gzip'), LONG_TEXT);
  assert.equal(await read('/deflate'), LONG_TEXT);
  assert.equal(await read('/raw-deflate'), LONG_TEXT);
  assert.equal(await read('/br'), LONG_TEXT.repeat(4));
  await assert.rejects(read('/corrupt'), /TypeError/);
});

test('a route answers or refuses in place of the server', async (t) => {
  const [page, read] = await open(t);
  await page.route('**/mocked', (route) => route.fulfill({ body: 'mock' }));
  await page.route('**/note', (route) => route.abort());
  assert.equal(await read('/mocked'), 'mock');
  await assert.rejects(read('/note'), /TypeError/);
});

test('a link downloads its file', async (t) => {
  const [page] = await open(t);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save').click()]);
  assert.deepEqual([download.suggestedFilename(), await text(await download.createReadStream())], ['note.txt', 'a note']);
});

test('a context has its own locale and time zone', async (t) => {
  const page = await fixture.newPage(t, { locale: 'de-DE', timezoneId: 'Asia/Tokyo' });
  const response = await page.goto(fixture.site.origin);
  assert.match((await response.request().allHeaders())['accept-language'], /^de-DE/);
  assert.deepEqual(await page.evaluate(() => [(1.5).toLocaleString(), new Date(0).getHours()]), ['1,5', 9]);
});

test('the cache keeps what is fresh, and asks about what is stale', async (t) => {
  const [page, read] = await open(t);
  const twice = async (query) => [await read(`/counted?${query}`), await read(`/counted?${query}`), counts[`?${query}`]];
  assert.deepEqual(await twice('cache-control=max-age=60'), ['1', '1', 1]);
  assert.deepEqual(await twice('cache-control=no-store'), ['1', '2', 2]);
  assert.deepEqual(await twice('cache-control=no-cache&etag=v1'), ['1', '1', 2]);
  const ask = (init) => page.evaluate((init) => fetch('/counted?cache-control=max-age=60', init).then((response) => response.text()), init);
  assert.deepEqual([await ask({ cache: 'reload' }), await ask({}), await ask({ method: 'POST' }), await ask({})], ['2', '2', '3', '4']);
  const [, readElsewhere] = await open(t);
  assert.equal(await readElsewhere('/counted?cache-control=max-age=60'), '5');
});

test('a context signs in with its HTTP credentials', async (t) => {
  const visit = async (password) => {
    const page = await fixture.newPage(t, { httpCredentials: { username: 'ann', password } });
    return (await page.goto(`${fixture.site.origin}/private`)).status();
  };
  assert.deepEqual([await visit('secret'), await visit('wrong')], [200, 401]);
});

test('a request says where it comes from, as far as the referrer policy lets it', async (t) => {
  const [page, read] = await open(t);
  await page.goto(`${fixture.site.origin}/shy`);
  const headers = JSON.parse(await read('/headers'));
  assert.deepEqual(
    ['referer', 'sec-fetch-site', 'sec-fetch-mode', 'sec-fetch-dest'].map((name) => headers[name]),
    [`${fixture.site.origin}/`, 'same-origin', 'cors', 'empty'],
  );
});

test('an event source reconnects from its last event', async (t) => {
  const [page] = await open(t);
  assert.deepEqual(await page.evaluate(() => new Promise((resolve) => {
    const [source, seen] = [new EventSource('/events'), []];
    source.onmessage = (event) => seen.push(event.data);
    source.addEventListener('end', (event) => resolve([...seen, event.data, event.lastEventId, source.close()]));
  })), ['a\nb', 'again', '7', undefined]);
});

test('a finished request is on the performance timeline', async (t) => {
  const [page, read] = await open(t);
  await read('/gzip');
  await page.waitForFunction(() => performance.getEntriesByType('resource').length);
  assert.deepEqual(await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => [entry.initiatorType, entry.encodedBodySize, entry.decodedBodySize])),
    [['fetch', zlib.gzipSync(LONG_TEXT).length, LONG_TEXT.length]]);
});

test('a page follows its refresh', async (t) => {
  const page = await fixture.newPage(t);
  await page.goto(`${fixture.site.origin}/refresh`, { waitUntil: 'commit' });
  await page.waitForURL('**/note');
  assert.equal(await page.textContent('body'), 'a note');
});

test('the client may open a file, and a site may not', async (t) => {
  const [page, read] = await open(t);
  await assert.rejects(read(import.meta.url), /TypeError/);
  await page.goto(new URL('../package.json', import.meta.url).href);
  assert.match(await page.textContent('body'), /"devDependencies"/);
});

test('a page that stops while it waits for a deferred script never loads', async (t) => {
  const page = await fixture.newPage(t);
  const asked = new Promise((resolve) => page.route('**/late.js', resolve));
  await page.route('**/stopping', (route) => route.fulfill({ contentType: 'text/html', body: '<body onload="ran = true"><script defer src=late.js></script>' }));
  await page.goto(`${fixture.site.origin}/stopping`, { waitUntil: 'commit' });
  const route = await asked;
  await page.waitForFunction(() => document.readyState === 'interactive');
  await page.evaluate(() => window.stop());
  await route.fulfill({ contentType: 'text/javascript', body: 'ran = true' });
  await page.waitForTimeout(100);
  assert.deepEqual(await page.evaluate(() => [document.readyState, 'ran' in window]), ['complete', false]);
});

test('an open WebSocket fires `error` if the server breaks the protocol, but not if it is lost', async (t) => {
  const server = new WebSocketServer({ server: fixture.site.server });
  t.after(() => server.close());
  server.on('headers', (headers) => headers.push('Set-Cookie: socket=1'));
  const faults = { '/lost': null, '/closing': null, '/opcode': [0x83, 0], '/text': [0x81, 1, 0xff] };
  server.on('connection', (_, { socket, url }) => socket.removeAllListeners('data').once('data', () => {
    if (faults[url]) socket.write(Buffer.from(faults[url]));
    else socket.destroy();
  }));
  const page = await fixture.newPage(t);
  await page.goto(fixture.site.origin);
  const heard = await page.evaluate((paths) => Promise.all(paths.map((path) => new Promise((resolve) => {
    const [socket, events] = [new WebSocket(path), []];
    socket.onopen = () => (path === '/closing' ? socket.close() : socket.send('hello'));
    socket.onerror = () => events.push('error');
    socket.onclose = ({ code }) => resolve([...events, code]);
  }))), Object.keys(faults));
  assert.deepEqual(heard, [[1006], [1006], ['error', 1006], ['error', 1006]]);
  assert.equal(await page.evaluate('document.cookie'), 'socket=1');
});

test("a popup's first script has run when the client hears of it, though the body came after the headers", async (t) => {
  const page = await fixture.newPage(t);
  await page.goto(fixture.site.origin);
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open('/late-body'))]);
  assert.equal(await popup.evaluate('self.hasRun'), true);
});

test('pings and requests that are kept alive outlive their document', { timeout: 30_000 }, async (t) => {
  const page = await fixture.newPage(t);
  await page.goto(`${fixture.site.origin}/farewell`);
  const [ping, fetched] = await Promise.all([once(farewells, '?ping'), once(farewells, '?fetch'), page.click('a')]);
  assert.deepEqual([ping, fetched], [['PING'], ['bye']]);
});

test('the download of an error page fails', async (t) => {
  const page = await fixture.newPage(t);
  await page.goto(`${fixture.site.origin}/broken-link`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
  assert.equal(await download.failure(), 'canceled');
});

test('a cookie lives 400 days at most', async (t) => {
  const [page] = await open(t);
  await page.evaluate(() => { document.cookie = 'old=1; expires=Fri, 01 Jan 2100 00:00:00 GMT'; return document.cookie; });
  const [{ expires }] = await page.context().cookies();
  assert.equal(Math.round((expires - Date.now() / 1000) / 86_400), 400);
});
