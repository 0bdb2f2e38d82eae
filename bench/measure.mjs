// Ways to measure a piece of work. `work` resolves to a function that cleans up after it.
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTree, proportionalMemory } from '../tests/lib/tine.mjs';

/** Every browser gets them: caches fill, and Tine learns the app's boot and its code. */
const WARM_UPS = 5;
const ROUNDS = 15;
const HELD_PAGES = 10;
const BUSY_MS = 8000;
const MS_PER_TICK = 10;
/** Between two measurements, so that neither pays for the other's clean-up. */
const PAUSE_MS = 50;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The user and system time of a process tree, with that of the children which it has waited for. */
function cpuTime(root) {
  const ticks = processTree(root).flatMap((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/^.*\) /s, '').split(' ').slice(11, 15).map(Number);
    } catch {
      return []; // it has just exited
    }
  });
  return MS_PER_TICK * ticks.reduce((sum, count) => sum + count, 0);
}

/** The median wall time, and the browser's mean CPU time with the clean-up. */
export async function time(pid, work) {
  const times = [];
  let cpuBefore;
  for (let round = -WARM_UPS; round < ROUNDS; round++) {
    if (round === 0) cpuBefore = cpuTime(pid);
    const started = performance.now();
    const cleanUp = await work();
    if (round >= 0) times.push(performance.now() - started);
    await cleanUp?.();
    await sleep(PAUSE_MS);
  }
  return { wall: median(times), cpu: (cpuTime(pid) - cpuBefore) / ROUNDS };
}

/** What each further piece of work adds while it is not cleaned up. */
export async function memoryEach(pid, work) {
  const held = [await work()];
  await sleep(500);
  const withOne = proportionalMemory(pid);
  while (held.length <= HELD_PAGES) held.push(await work());
  await sleep(500);
  const withAll = proportionalMemory(pid);
  await Promise.all(held.map((cleanUp) => cleanUp()));
  return (withAll - withOne) / HELD_PAGES;
}

/** How often `work` ends in a minute, with two connections for each core. */
export async function perMinute(connect, work) {
  const browsers = await Promise.all(Array.from({ length: 2 * os.availableParallelism() }, connect));
  const started = performance.now();
  let count = 0;
  await Promise.all(browsers.map(async (browser) => {
    for (; performance.now() - started < BUSY_MS; count++) await (await work(browser))();
  }));
  const minutes = (performance.now() - started) / 60_000;
  await Promise.all(browsers.map((browser) => browser.close()));
  return count / minutes;
}
