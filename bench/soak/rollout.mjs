// A sharded Playwright suite against two daemons behind HAProxy, while one of them is drained and started again.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';

const SHARDS = 6;
const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const eventually = expect.configure({ timeout: 120_000 }).poll;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

export async function rollout({ start, url, scaled }) {
  const [folder, token] = [fs.mkdtempSync(`${os.tmpdir()}/tine-soak-`), randomUUID()];
  fs.writeFileSync(`${folder}/token`, token);
  const startOn = (port) => start(['--port', port, '--token-file', `${folder}/token`, '--drain-timeout', '600']);
  const connectionsOf = async (tine) => (await (await tine.get(`/status?token=${token}`)).json()).connections;
  const [first, second] = [await startOn('0'), await startOn('0')];
  const [front, firstHost, secondHost] = [`127.0.0.1:${await freePort()}`, ...[first, second].map((tine) => new URL(tine.endpoint).host)];
  const proxy = spawn('/usr/sbin/haproxy', ['-q', '-f', near('../../deploy/haproxy.cfg')], { env: { TINE_FRONT: front, TINE_1: firstHost, TINE_2: secondHost } });
  const stopProxy = () => proxy.kill();
  process.on('exit', stopProxy);
  await eventually(() => fetch(`http://${front}/healthz`).then((response) => response.ok, () => false)).toBe(true);

  async function runShard(number) {
    const env = { ...process.env, APP_URL: url, ROUNDS: scaled(120), PW_TEST_CONNECT_WS_ENDPOINT: `ws://${front}/playwright?token=${token}` };
    const args = ['playwright', 'test', 'suite.spec.mjs', '--fully-parallel', '--workers=2', '--reporter=dot', `--shard=${number}/${SHARDS}`, `--output=${folder}/${number}`];
    const { stdout } = await promisify(execFile)('npx', args, { cwd: near('.'), env });
    return Number(/(\d+) passed/.exec(stdout)[1]);
  }
  const runShards = (...numbers) => Promise.all(numbers.map(runShard));

  const early = runShards(1, 2);
  await eventually(async () => (await connectionsOf(first)).open).toBeGreaterThan(0);
  process.kill(first.pid, 'SIGTERM');
  const meanwhile = runShards(3, 4);
  assert.deepEqual(await first.exited, [0, null]);
  const restarted = await startOn(new URL(first.endpoint).port);
  const passed = [...await early, ...await meanwhile, ...await runShards(5, 6)].reduce((sum, count) => sum + count);
  assert.ok((await connectionsOf(restarted)).accepted > 0, 'the restarted daemon got no connection');

  stopProxy();
  await Promise.all([restarted.stop(), second.stop()]);
  fs.rmSync(folder, { recursive: true });
  return `${passed} tests in ${SHARDS} shards passed with no retry, while one of two daemons was drained and restarted`;
}
