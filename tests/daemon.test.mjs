// Starting, listening, refusing and stopping.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { expect } from '@playwright/test';
import { connect, connectToPage, evaluateInFork } from './lib/cdp.mjs';
import { serveSite } from './lib/site.mjs';
import { DEBUG_TINE, isRunning, processTree, runTine, startTine, useFolder } from './lib/tine.mjs';

let site;
let tine;

before(async () => {
  site = await serveSite({ routes: { '/a': '<title>A</title>', '/b': '<title>B</title>' } });
  tine = await startTine(['--prepare', `${site.origin}/a`, '--prepare', `${site.origin}/b`]);
});

after(() => Promise.all([tine.stop(), site.close()]));

const failedStart = async (...args) => (await runTine(['serve', '--fork', ...args])).stderr;

test('each profile has an endpoint, and the root has all of them in separate contexts', async () => {
  assert.equal(await evaluateInFork(`${tine.endpoint}/?profile=default-2`, 'document.title'), 'B');
  const all = await connect(tine.endpoint);
  const { targetInfos } = await all.send('Target.getTargets').finally(all.close);
  assert.deepEqual(targetInfos.map((target) => target.title), ['A', 'B']);
  assert.notEqual(targetInfos[0].browserContextId, targetInfos[1].browserContextId);
  await assert.rejects(connect(`${tine.endpoint}/?profile=other`), /404/);
});

test('the HTTP endpoints describe the daemon', async () => {
  const get = (path) => fetch(tine.endpoint.replace('ws', 'http') + path).then((response) => response.json());
  assert.equal((await get('/json/version')).webSocketDebuggerUrl, `${tine.endpoint}/`);
  assert.deepEqual((await get('/json/list')).map((page) => page.title), ['A', 'B']);
});

test("a web page's Origin or a foreign Host is refused", async () => {
  for (const options of [{ origin: site.origin }, { origin: 'null' }, { headers: { host: 'rebound.example' } }]) {
    await assert.rejects(connect(tine.endpoint, options), /403/);
  }
});

test('bytes that are not HTTP get an error', async () => {
  const socket = net.connect(new URL(tine.endpoint).port, '127.0.0.1').end('\x16\x03\x01 hello');
  assert.match(await text(socket), /^HTTP\/1.1 400 .*Malformed/s);
});

test('bad messages get CDP errors, and the connection lives on', async () => {
  const page = await connectToPage(`${tine.endpoint}/?profile=default`);
  for (const [message, code] of [['{', -32700], ['[]', -32600], ['{"id":"1"}', -32600], ['{"id":999}', -32600]]) {
    page.socket.send(message);
    assert.equal(JSON.parse(await once(page.socket, 'message').then(([data]) => data)).error.code, code);
  }
  await assert.rejects(page.send('Page.fly'), { code: -32601, message: "'Page.fly' wasn't found" });
  await assert.rejects(page.send('Page.navigate', { url: 7 }, page.sessionId), { code: -32602 });
  await assert.rejects(page.send('Page.enable', {}, 'nobody'), { code: -32001 });
  assert.equal(await page.evaluate('document.title').finally(page.close), 'A');
});

test('a start that cannot work says why', async () => {
  const { port } = new URL(site.origin);
  assert.match(await failedStart('--port', port), new RegExp(`127.0.0.1:${port}: Address already in use`));
  assert.match(await failedStart('--port', '0', '--prepare', `${site.origin}/gone`), /\/gone: .*status 404/);
  assert.match(await failedStart('--host', '0.0.0.0'), /only loopback/);
  const closed = await serveSite({});
  closed.close();
  assert.match(await failedStart('--port', '0', '--prepare', closed.origin), new RegExp(`${closed.origin}/: net::ERR_CONNECTION_REFUSED`));
});

test('a Unix socket is private, and a killed daemon leaves no process and can start again', async (t) => {
  const folder = useFolder(t);
  const start = () => startTine(['--socket', `${folder}/socket`, '--prepare', `${site.origin}/a`]);
  const first = await start();
  assert.equal(fs.statSync(`${folder}/socket`).mode & 0o777, 0o600);
  const page = await connectToPage(first.endpoint);
  const processes = processTree(first.pid);
  process.kill(first.pid, 'SIGKILL');
  await once(page.socket, 'close');
  await expect.poll(() => processes.filter(isRunning)).toEqual([]);

  const second = await start();
  assert.equal(await evaluateInFork(second.endpoint, 'document.title'), 'A');
  await second.stop();
  assert.deepEqual(fs.readdirSync(folder), []);
});

test('no V8 is among the dependencies', () => {
  const crates = fs.readFileSync(new URL('../Cargo.lock', import.meta.url), 'utf8').match(/(?<=^name = ").+(?=")/gm);
  assert.ok(crates.includes('html5ever'));
  assert.deepEqual(crates.filter((name) => /v8|deno/.test(name)), []);
  const libraries = execFileSync('ldd', [DEBUG_TINE], { encoding: 'utf8' });
  assert.match(libraries, /libjavascriptcoregtk/);
  assert.doesNotMatch(libraries, /libv8|libnode/);
});
