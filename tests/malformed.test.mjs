// A short run of the damaged inputs that the soak sends by the thousand.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tryMalformed } from './lib/malformed.mjs';
import { useTine } from './lib/tine.mjs';

test('damaged inputs of every kind are answered, and crash nothing', { timeout: 120_000 }, async (t) => {
  const refused = await tryMalformed(await useTine(t, ['--prepare', 'data:text/html,<button>a</button>']), { seed: 1, count: 40 });
  for (const [kind, count] of Object.entries(refused)) assert.ok(count >= 10, `only ${count} ${kind} inputs were refused`);
});
