// TLS, HTTP/2 and proxies. The proxy leads every host name to this file's own servers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';
import os from 'node:os';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { useBrowser } from './lib/browser.mjs';
import { startTine, useTine } from './lib/tine.mjs';

const PASSWORD = `Basic ${btoa('ann:secret')}`;
const pem = execFileSync('openssl', 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=app.test -keyout - -out -'.split(' ')
  .concat('-addext', 'basicConstraints=CA:FALSE', '-addext', 'subjectAltName=DNS:app.test,DNS:www.app.test'), { stdio: 'pipe' });

function describe(request, response) {
  response.writeHead(200, { 'content-type': 'text/html', 'access-control-allow-origin': '*', 'strict-transport-security': 'max-age=60; includeSubDomains' });
  response.end(`${request.httpVersion} ${request.url} ${request.headers['proxy-authorization'] ?? 'anonymous'}`);
}

async function listen(server) {
  server.on('connection', (socket) => socket.unref());
  after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

const REFUSAL = { 'proxy-authenticate': 'Basic realm="proxy"' };
const securePort = await listen(http2.createSecureServer({ key: pem, cert: pem, allowHTTP1: true }, describe));
const proxyPort = await listen(http.createServer((request, response) => (
  request.headers['proxy-authorization'] === PASSWORD ? describe(request, response) : response.writeHead(407, REFUSAL).end()
)).on('connect', (request, socket) => {
  socket.on('error', () => {});
  if (request.headers['proxy-authorization'] !== PASSWORD) return socket.end('HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm="proxy"\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  socket.pipe(net.connect(securePort, '127.0.0.1').unref().on('error', () => {})).pipe(socket);
}));

const fixture = useBrowser({ routes: { '/': 'direct' } });
const proxy = { server: `127.0.0.1:${proxyPort}`, username: 'ann', password: 'secret' };
const read = async (page, url) => (await page.goto(url)).text();

test('an untrusted certificate is refused unless the context ignores that', async (t) => {
  const url = `https://127.0.0.1:${securePort}/`;
  assert.equal(await read(await fixture.newPage(t, { ignoreHTTPSErrors: true }), url), '2.0 / anonymous');
  await assert.rejects((await fixture.newPage(t)).goto(url), /net::ERR_CERT_/);
});

test("Puppeteer's acceptInsecureCerts holds for each new page", async (t) => {
  const browser = await puppeteer.connect({ browserWSEndpoint: (await useTine(t)).endpoint, acceptInsecureCerts: true });
  t.after(() => browser.disconnect());
  assert.equal(await read(await browser.newPage(), `https://127.0.0.1:${securePort}/`), '2.0 / anonymous');
});

test('a proxy gets its password, and the server behind it does not', async (t) => {
  const page = await fixture.newPage(t, { proxy: { ...proxy, bypass: '127.0.0.1' }, ignoreHTTPSErrors: true });
  assert.equal(await read(page, 'https://app.test/a'), '2.0 /a anonymous');
  assert.equal(await read(page, 'http://app.test/b'), `1.1 http://app.test/b ${PASSWORD}`);
  assert.equal(await read(page, fixture.site.origin), 'direct');
});

test('a secure page cannot load from an insecure server', async (t) => {
  const page = await fixture.newPage(t, { proxy, ignoreHTTPSErrors: true });
  const fetches = (url) => page.evaluate((url) => fetch(url).then(() => true, () => false), url);
  await page.goto('http://app.test/');
  assert.equal(await fetches('http://api.test/'), true);
  await page.goto('https://app.test/');
  assert.deepEqual([await fetches('http://api.test/'), await fetches('https://api.test/')], [false, true]);
  await assert.rejects(page.evaluate(() => new WebSocket('ws://api.test/')), /SecurityError/);
});

test('a trusted host can demand TLS for itself and its subdomains', async (t) => {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/tine-roots-`);
  fs.writeFileSync(process.env.SSL_CERT_FILE = `${folder}/roots.pem`, pem);
  const tine = await startTine();
  t.after(() => tine.stop().then(() => fs.rmSync(folder, { recursive: true })));
  const page = await (await chromium.connectOverCDP(tine.endpoint)).newPage({ proxy });
  const visit = async (url) => (await page.goto(url)).url();
  assert.deepEqual([await visit('http://app.test/a'), await visit('http://app.test/b')], ['http://app.test/a', 'http://app.test/b']);
  await visit('https://app.test/');
  assert.deepEqual([await visit('http://www.app.test/c'), await visit('http://api.test/')], ['https://www.app.test/c', 'http://api.test/']);
});
