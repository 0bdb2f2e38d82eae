// Starts the browsers under comparison. Each has a `name`, a `pid`, and `connect`, which gives a Playwright browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { RELEASE_TINE, startTine } from '../tests/lib/tine.mjs';

const START_LIMIT_MS = 30_000;

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function startOverCdp(name, file, argumentsFor, env) {
  const port = await freePort();
  const child = spawn(file, argumentsFor(port), { detached: true, stdio: 'ignore', env: { ...process.env, ...env } });
  await once(child, 'spawn');
  process.on('exit', () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL'));
  const origin = `http://127.0.0.1:${port}`;
  for (const deadline = Date.now() + START_LIMIT_MS; Date.now() < deadline; await sleep(50)) {
    if (await fetch(`${origin}/json/version`).then(({ ok }) => ok, () => false)) {
      return { name, pid: child.pid, connect: () => chromium.connectOverCDP(origin, { isLocal: true }) };
    }
  }
  throw new Error(`${name} did not start`);
}

export async function startChromium() {
  const profile = fs.mkdtempSync(`${os.tmpdir()}/tine-bench-`);
  const started = await startOverCdp('Chromium', 'chromium-headless-shell', (port) => [
    `--remote-debugging-port=${port}`, `--user-data-dir=${profile}`, '--hide-scrollbars', '--disable-gpu',
    '--disable-background-networking', '--disable-component-update', ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
  ]);
  process.on('exit', () => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  return started;
}

export function startLightpanda(file) {
  const resources = ['iframe', 'image', 'stylesheet', 'worker'].flatMap((kind) => ['--load-resources', kind]);
  const argumentsFor = (port) => ['serve', '--host', '127.0.0.1', '--port', port, ...resources];
  return startOverCdp('Lightpanda', file, argumentsFor, { LIGHTPANDA_DISABLE_TELEMETRY: 'true' });
}

export async function startReleaseTine(args) {
  const { pid, endpoint } = await startTine(args, RELEASE_TINE, { quiet: true });
  return { name: 'Tine', pid, endpoint, connect: () => chromium.connect(`${endpoint}/playwright`) };
}
