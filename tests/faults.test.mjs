// Processes that die or hang, limits, and stopping.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { chromium, expect } from '@playwright/test';
import { connect, steps } from '../protocol/sdk/dist/index.js';
import { connectToPage, evaluateInFork } from './lib/cdp.mjs';
import { useSite } from './lib/site.mjs';
import { isRunning, processTree, processesNamed, useTine } from './lib/tine.mjs';

const PAGE = ['--prepare', 'data:text/html,<title>booted</title>'];
const FOREVER = 'new Promise(() => {})';
const eventually = expect.configure({ timeout: 20_000 }).poll;

async function useClient(t, args = []) {
  const tine = await useTine(t, [...PAGE, ...args]);
  const client = await connect(tine.endpoint);
  t.after(() => client.close());
  return { tine, client };
}

const assertWorks = (page) => page.run([steps.expectTitle('booted')]);
const run = (page, script) => page.run([steps.evaluate(script)], { timeout: 0 });
const templatePids = async (tine) => (await tine.status()).templates.map((template) => template.pid);

describe('faults', { concurrency: true, timeout: 120_000 }, () => {
  test('a client learns why its fork died, and no other notices', async (t) => {
    const { tine, client } = await useClient(t);
    const doomed = await client.page();
    const [pid] = processesNamed(tine.pid, 'fork');
    const other = await client.page();
    const failure = assert.rejects(run(doomed, FOREVER), { message: `Tine's fork ${pid} was ended by SIGKILL` });
    process.kill(pid, 'SIGKILL');
    await failure;
    await assertWorks(other);
    assert.equal((await tine.status()).forks.died, 1);
  });

  test('killed spares and templates are replaced, and open connections go on', async (t) => {
    const { tine, client } = await useClient(t);
    const open = await client.page();
    for (const role of ['spare', 'template', 'spare', 'template']) {
      const victims = processesNamed(tine.pid, role);
      for (const pid of victims) process.kill(pid, 'SIGKILL');
      await eventually(() => victims.filter(isRunning)).toEqual([]);
      await assertWorks(await client.page());
    }
    await assertWorks(open);
    const [, killed] = await templatePids(tine);
    process.kill(killed, 'SIGKILL');
    await eventually(async () => ![killed, null].includes((await templatePids(tine))[1])).toBe(true);
    await client.close();
    await eventually(() => processTree(tine.pid).length).toBe(7);
  });

  test('a hung template is replaced', async (t) => {
    const { tine, client } = await useClient(t, ['--spares', '1']);
    const [, pid] = await templatePids(tine);
    for (const own of processTree(pid)) process.kill(own, 'SIGSTOP');
    await assertWorks(await client.page());
    assert.equal(isRunning(pid), false);
  });

  test('a hung fork ends when its client leaves', async (t) => {
    const { tine, client } = await useClient(t);
    await client.page();
    const [pid] = processesNamed(tine.pid, 'fork');
    process.kill(pid, 'SIGSTOP');
    await client.close();
    await eventually(() => isRunning(pid)).toBe(false);
  });

  test('nothing outlives a killed supervisor, not even a stopped fork without its template', async (t) => {
    const { tine, client } = await useClient(t);
    await client.page();
    process.kill(processesNamed(tine.pid, 'fork')[0], 'SIGSTOP');
    process.kill((await templatePids(tine))[0], 'SIGKILL');
    process.kill((await templatePids(tine))[1], 'SIGKILL');
    await client.page();
    const processes = processTree(tine.pid);
    process.kill(tine.pid, 'SIGKILL');
    await eventually(() => processes.filter(isRunning)).toEqual([]);
  });

  test('the daemon ends with --parent-pid', async (t) => {
    const parent = spawn('sleep', ['100']);
    const tine = await useTine(t, [...PAGE, '--parent-pid', parent.pid]);
    const processes = processTree(tine.pid);
    parent.kill();
    await tine.exited;
    assert.deepEqual(processes.filter(isRunning), []);
  });

  test('SIGTERM lets open connections finish, and refuses new ones', async (t) => {
    const { tine, client } = await useClient(t);
    const page = await client.page();
    process.kill(tine.pid, 'SIGTERM');
    await eventually(async () => (await tine.get('/healthz')).text()).toBe('draining\n');
    await assert.rejects(client.page(), { status: 503, message: /draining/ });
    await assertWorks(page);
    await page.close();
    assert.deepEqual(await tine.exited, [0, null]);
  });

  test('a Playwright worker gets more contexts at the limit on connections, and during a drain', async (t) => {
    const tine = await useTine(t, ['--max-connections', '1', '--max-queue', '0']);
    const browser = await chromium.connect(`${tine.endpoint}/playwright`);
    const first = await browser.newPage();
    process.kill(tine.pid, 'SIGTERM');
    await eventually(async () => (await tine.get('/healthz')).status).toBe(503);
    assert.deepEqual([await first.evaluate('1'), await (await browser.newPage()).evaluate('2')], [1, 2]);
    await browser.close();
    assert.deepEqual(await tine.exited, [0, null]);
  });

  test('a drain ends at its time limit', async (t) => {
    const { tine, client } = await useClient(t, ['--drain-timeout', '1']);
    const failure = assert.rejects(run(await client.page(), FOREVER), /connection to Tine was lost/);
    process.kill(tine.pid, 'SIGTERM');
    await Promise.all([failure, tine.exited]);
  });
});

describe('limits', { concurrency: true, timeout: 120_000 }, () => {
  test('connections past the limit wait in a queue, and those past the queue are refused', async (t) => {
    const { tine, client } = await useClient(t, ['--max-connections', '1', '--max-queue', '1']);
    const first = await client.page();
    const second = client.page();
    await eventually(async () => (await tine.status()).connections.queued).toBe(1);
    await assert.rejects(client.page(), { status: 503, message: /--max-connections.*--max-queue/ });
    await first.close();
    await assertWorks(await second);
  });

  test('a fork or a boot that takes too much memory is ended', async (t) => {
    const { client } = await useClient(t, ['--max-memory', '200']);
    const hoard = 'hoard = Array.from({ length: 30 }, () => new Uint8Array(1e7).fill(1)); new Promise(() => {})';
    await assert.rejects(run(await client.page(), hoard), /used more than 200 MB \(--max-memory\)/);
    await assert.rejects(client.profile('greedy', { url: 'about:blank', timeout: 0, setup: [steps.evaluate(hoard)] }), /"greedy" cannot boot: .*--max-memory/);
    await assertWorks(await client.page());
  });

  test('a client that stops reading loses its connection', async (t) => {
    const tine = await useTine(t, PAGE);
    const page = await connectToPage(tine.endpoint);
    page.socket.on('error', () => {}).pause();
    for (let count = 0; count < 70; count++) void page.evaluate("'x'.repeat(8e6)");
    await eventually(() => tine.log(), { timeout: 100_000 }).toMatch(/has not read/);
    await eventually(() => processesNamed(tine.pid, 'fork')).toEqual([]);
    page.close();
    assert.equal(await evaluateInFork(tine.endpoint, 'document.title'), 'booted');
  });

  test('a response that never ends is cut off', async (t) => {
    const megabyte = Buffer.alloc(1 << 20);
    const endless = (_, response) => pipeline(function* () { for (;;) yield megabyte; }, response, () => {});
    const site = await useSite(t, { '/': '', '/endless': endless });
    const page = await (await useClient(t)).client.page();
    const drain = () => fetch('/endless').then((response) => response.body.pipeTo(new WritableStream())).catch(String);
    const { requests } = await page.report([steps.goto(site.origin), steps.evaluate(drain)], { timeout: 0 });
    assert.equal(requests.at(-1).failure, 'net::ERR_FILE_TOO_BIG');
  });

  test('a request that is too slow or too long is refused', async (t) => {
    const tine = await useTine(t);
    const send = (request) => {
      const socket = net.connect(new URL(tine.endpoint).port, '127.0.0.1');
      socket.write(request);
      return text(socket);
    };
    assert.match(await send(`GET /${'a'.repeat(70_000)}`), /^HTTP\/1.1 400 .*65536 bytes/s);
    assert.match(await send('PUT /profiles/a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n'), /^HTTP\/1.1 413 .*16 MB/s);
    assert.match(await send('GET / HTTP/1.1\r\n'), /^HTTP\/1.1 408 .*10 s/s);
  });

  test('a message that is too long closes its connection, with the reason', async (t) => {
    const page = await connectToPage((await useTine(t, PAGE)).endpoint);
    const announcesOneGigabyte = Buffer.from([0x81, 0xff, 0, 0, 0, 0, 0x40, 0, 0, 0, 0, 0, 0, 0]);
    page.socket._socket.write(announcesOneGigabyte);
    assert.match((await once(page.socket, 'close')).join(' '), /^1009 .*268435456/);
  });
});
