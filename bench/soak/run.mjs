// Puts one daemon through what a farm would in weeks. Arguments name the phases to run; the default is all.
import { parseArgs } from 'node:util';
import { serveApp } from '../../demo/serve.mjs';
import { tryMalformed } from '../../tests/lib/malformed.mjs';
import { RELEASE_TINE, startTine } from '../../tests/lib/tine.mjs';
import { kills } from './kills.mjs';
import { load } from './load.mjs';
import { rollout } from './rollout.mjs';
import { session } from './session.mjs';

const PHASE_LIMIT_MS = 20 * 60_000;

const { values, positionals } = parseArgs({ allowPositionals: true, options: {
  scale: { type: 'string', default: '1' }, seed: { type: 'string', default: '1' },
} });
const app = await serveApp();
const settings = {
  url: app.url,
  seed: Number(values.seed),
  scaled: (count) => Math.ceil(count * Number(values.scale)),
  start: (args = [], options = {}) => startTine(args, RELEASE_TINE, { quiet: true, ...options }),
};

async function malformed({ start, url, seed, scaled }) {
  const tine = await start(['--prepare', url]);
  const refused = await tryMalformed(tine, { seed, count: scaled(1000) });
  await tine.stop();
  return `${scaled(1000)} inputs of each kind were answered. Refused, and not valid by chance: ${JSON.stringify(refused)}`;
}

const phases = { load, kills, malformed, session, rollout };
for (const name of positionals.length ? positionals : Object.keys(phases)) {
  if (!phases[name]) throw new Error(`The phases are ${Object.keys(phases).join(', ')}`);
  const limit = setTimeout(() => { throw new Error(`${name} hangs`); }, PHASE_LIMIT_MS);
  const started = performance.now();
  const result = await phases[name](settings);
  console.log(`${name} (${((performance.now() - started) / 1000).toFixed(0)} s): ${result}`);
  clearTimeout(limit);
}
app.close();
