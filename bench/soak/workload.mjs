// What the phases share: one test, and a look at what a daemon holds.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { by, steps } from '../../protocol/sdk/dist/index.js';
import { processTree, proportionalMemory } from '../../tests/lib/tine.mjs';

/** Its result would be wrong in a fork that another test had touched. */
export async function runTest(client, index, beforeSteps = () => {}) {
  const page = await client.page();
  try {
    await beforeSteps();
    const [owner, , , again] = await page.run([
      steps.evaluate((own) => window.owner ??= own, index),
      by.css(`tbody tr:nth-child(${1 + index % 50}) button:last-child`).evaluate((button) => button.click()),
      by.css('output').expect.toHaveText('199 orders'),
      steps.evaluate('owner'),
    ], { timeout: 120_000 });
    assert.deepEqual([owner, again], [index, index]);
  } finally {
    await page.close();
  }
}

/** Keeps `width` calls of `work` going while `goesOn` holds, and gives how many there were. */
export async function inParallel(width, goesOn, work) {
  let started = 0;
  await Promise.all(Array.from({ length: width }, async () => { while (goesOn(started)) await work(started++); }));
  return started;
}

/** Waits until the daemon is at rest. */
export async function holdings(tine) {
  const isBusy = ({ forks, templates }) => forks.started > forks.ended || templates.some((template) => template.state !== 'ready');
  while (isBusy(await tine.status())) await sleep(200);
  await sleep(1500);
  const processes = processTree(tine.pid);
  const descriptors = processes.reduce((sum, pid) => sum + fs.readdirSync(`/proc/${pid}/fd`).length, 0);
  return { processes: processes.length, descriptors, megabytes: Math.round(proportionalMemory(tine.pid)) };
}

export function assertNoLeak(before, after) {
  assert.deepEqual([after.processes, after.descriptors], [before.processes, before.descriptors]);
  assert.ok(after.megabytes < before.megabytes * 1.2, `memory grew from ${before.megabytes} to ${after.megabytes} MB`);
  return `${after.processes} processes and ${after.descriptors} descriptors before and after, ${before.megabytes} MB and then ${after.megabytes} MB`;
}
