// What crosses the wire, and what a client can do with it.
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { useBrowser } from './lib/browser.mjs';

const LONG_TEXT = Array.from({ length: 50_000 }, (_, index) => index).join();
const encoded = (coding, body) => (_, response) => response.writeHead(200, { 'content-encoding': coding }).end(body);

const fixture = useBrowser({ routes: {
  '/': '<a href="/note" download="note.txt">Save</a>',
  '/note': 'a note',
  '/gzip': encoded('GZIP', zlib.gzipSync(LONG_TEXT)),
  '/deflate': encoded('deflate', zlib.deflateSync(LONG_TEXT)),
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
