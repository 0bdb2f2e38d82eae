// Measures Tine beside a warm Chromium, on the demo app, in one run. docs/performance.md explains the rows.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { flows, ready } from '../demo/flows.mjs';
import { serveApp } from '../demo/serve.mjs';
import { connectToPage } from '../tests/lib/cdp.mjs';
import { RELEASE_TINE, proportionalMemory, startTine } from '../tests/lib/tine.mjs';

const ROUNDS = 15;
const HELD_PAGES = 10;
/** Between two measurements, so that neither pays for the other's clean-up. */
const PAUSE_MS = 50;

async function startChromium() {
  const profile = fs.mkdtempSync(`${os.tmpdir()}/tine-bench-`);
  const flags = ['--remote-debugging-port=0', `--user-data-dir=${profile}`, '--hide-scrollbars', '--disable-gpu',
    '--disable-background-networking', '--disable-component-update', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];
  const child = spawn('chromium-headless-shell', flags, { detached: true, stdio: ['ignore', 'ignore', 'pipe'] });
  process.on('exit', () => {
    process.kill(-child.pid, 'SIGKILL');
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  child.unref();
  await once(child, 'spawn');
  for await (const line of readline.createInterface(child.stderr)) {
    const [endpoint] = /ws:\/\/\S+/.exec(line) ?? [];
    if (endpoint) return { pid: child.pid, browser: await chromium.connectOverCDP(endpoint, { isLocal: true }) };
  }
  throw new Error('Chromium did not start');
}

/** The median time of `work`, which returns how to clean up after it. */
async function time(work) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    const cleanUp = await work();
    times.push(performance.now() - started);
    await cleanUp();
    await sleep(PAUSE_MS);
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1];
}

/** What each further page adds, once its test has run. */
async function memoryPerPage(pid, open) {
  const held = [await open()];
  await sleep(500);
  const withOne = proportionalMemory(pid);
  while (held.length <= HELD_PAGES) held.push(await open());
  await sleep(500);
  const withAll = proportionalMemory(pid);
  await Promise.all(held.map((cleanUp) => cleanUp()));
  return (withAll - withOne) / HELD_PAGES;
}

const app = await serveApp();
const [tine, reference] = [await startTine(['--prepare', app.url], RELEASE_TINE), await startChromium()];
const flow = flows['edits an order'];

const loadIn = (browser, next) => async () => {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(app.url);
  await ready(page);
  await next?.(page);
  return () => context.close();
};

async function handOver() {
  const page = await connectToPage(tine.endpoint);
  if (await page.evaluate("document.querySelector('output').textContent") !== '200 orders') throw new Error('the page is not booted');
  return page.close;
}

async function testInFork() {
  const browser = await chromium.connectOverCDP(tine.endpoint, { isLocal: true });
  const [page] = browser.contexts()[0].pages();
  await ready(page);
  await flow(page);
  return () => browser.close();
}

const chromiumLoad = await time(loadIn(reference.browser));
const lasting = await chromium.connectOverCDP(tine.endpoint, { isLocal: true });
const rows = [
  ['A booted page', 'ms', await time(handOver), chromiumLoad],
  ['A cold load', 'ms', await time(loadIn(lasting)).finally(() => lasting.close()), chromiumLoad],
  ['A whole test', 'ms', await time(testInFork), await time(loadIn(reference.browser, flow))],
  ['Memory per open test', 'MB', await memoryPerPage(tine.pid, testInFork), await memoryPerPage(reference.pid, loadIn(reference.browser, flow))],
];

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Chromium ${reference.browser.version()}\n`);
console.log('| | Tine | Chromium | Ratio |\n|---|--:|--:|--:|');
for (const [name, unit, ours, theirs] of rows) {
  console.log(`| ${name} | ${ours.toPrecision(3)} ${unit} | ${theirs.toPrecision(3)} ${unit} | ${(theirs / ours).toFixed(1)}x |`);
}
process.exit(0);
