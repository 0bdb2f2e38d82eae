// Kills the daemon's own forks, spares and templates while tests run.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../protocol/sdk/dist/index.js';
import { seeded } from '../../tests/lib/malformed.mjs';
import { processesNamed } from '../../tests/lib/tine.mjs';
import { assertNoLeak, holdings, inParallel, runTest } from './workload.mjs';

const CLIENTS = 8;
const ROLES = ['fork', 'fork', 'fork', 'fork', 'fork', 'spare', 'spare', 'spare', 'spare', 'template'];
const MAX_PAUSE_MS = 300;

export async function kills({ start, url, seed, scaled }) {
  const tine = await start(['--prepare', url]);
  const [client, random, before] = [await connect(tine.endpoint), seeded(seed), await holdings(tine)];
  const [killed, failures] = [new Map(), []];
  const goesOn = () => killed.size < scaled(500);
  const tests = inParallel(CLIENTS, goesOn, (index) => runTest(client, index).catch((error) => failures.push(error.message)));
  while (goesOn()) {
    await sleep(random(MAX_PAUSE_MS));
    const role = ROLES[random(ROLES.length)];
    const candidates = processesNamed(tine.pid, role);
    const pid = candidates[random(candidates.length)];
    try {
      if (pid && process.kill(pid, 'SIGKILL')) killed.set(pid, role);
    } catch {
      // It has just ended by itself.
    }
  }
  const count = await tests;
  const isExplained = (message) => killed.has(Number(/^Tine's fork (\d+) /.exec(message)?.[1]));
  assert.deepEqual(failures.filter((message) => !isExplained(message)), []);
  // A profile that has outlived its root keeps that root's copy of the engine, until it boots again.
  processesNamed(tine.pid, 'template').forEach((pid) => process.kill(pid, 'SIGKILL'));
  await sleep(MAX_PAUSE_MS);
  await runTest(client, count);
  const leftovers = assertNoLeak(before, await holdings(tine));
  await tine.stop();
  const tally = [...new Set(ROLES)].map((role) => `${[...killed.values()].filter((own) => own === role).length} ${role}s`);
  return `killed ${tally.join(', ')}; ${failures.length} of ${count} tests failed, each naming a killed fork; ${leftovers}`;
}
