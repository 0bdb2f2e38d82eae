// Runs a Playwright test on each of many connections, first in a row and then at once, and looks for leftovers.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { flows, ready } from '../demo/flows.mjs';
import { serveApp } from '../demo/serve.mjs';
import { RELEASE_TINE, processTree, proportionalMemory, startTine } from '../tests/lib/tine.mjs';

const { values: options } = parseArgs({ options: {
  'in-a-row': { type: 'string', default: '1000' }, 'at-once': { type: 'string', default: '32' },
} });

const app = await serveApp();
const tine = await startTine(['--prepare', app.url], RELEASE_TINE);
const tests = Object.values(flows);

async function runTest(index) {
  const browser = await chromium.connectOverCDP(tine.endpoint, { isLocal: true });
  const [page] = browser.contexts()[0].pages();
  await ready(page);
  await tests[index % tests.length](page);
  await browser.close();
}

async function phase(name, run) {
  const started = performance.now();
  await run();
  const seconds = (performance.now() - started) / 1000;
  await sleep(1000);
  const processes = processTree(tine.pid).length;
  console.log(`${name}: ${seconds.toFixed(1)} s, then ${processes} processes and ${proportionalMemory(tine.pid).toFixed(0)} MB`);
  return processes;
}

const [inARow, atOnce] = [options['in-a-row'], options['at-once']].map((count) => [...Array(Number(count)).keys()]);
const idle = await phase('one test', () => runTest(0));
assert.equal(await phase(`${inARow.length} in a row`, async () => { for (const index of inARow) await runTest(index); }), idle);
assert.equal(await phase(`${atOnce.length} at once`, () => Promise.all(atOnce.map(runTest))), idle);
await tine.stop();
app.close();
