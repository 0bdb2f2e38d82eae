// A template compiles what its forks have had to, and a page can tell that only by the speed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { evaluateInFork } from './lib/cdp.mjs';
import { serveSite, useSite } from './lib/site.mjs';
import { startTine, useTine } from './lib/tine.mjs';

test('what a template compiles for its forks has not run, and works as before', async (t) => {
  const app = await serveSite({ routes: { '/': `<script type=module>
    let calls = 0;
    const tag = (strings) => strings;
    class Counter { #count = 0; add = (step = 1) => this.#count += step; }
    function* squares(limit) { for (let n = 0; n < limit; n++) yield n * n; }
    const adder = (base) => (step) => () => base + step + calls;
    window.work = async () => {
      const counter = new Counter(), site = () => tag\`a\`;
      for (const square of squares(2000)) counter.add(adder(square)(1)());
      return [++calls, await counter.add(), site() === site(), site() instanceof Array];
    };
  </script>` } });
  const compiling = await startTine(['--prepare', `${app.origin}/`]);
  t.after(() => Promise.all([compiling.stop(), app.close()]));
  for (let round = 0; round < 12; round++) {
    assert.deepEqual(await evaluateInFork(compiling.endpoint, 'work()'), [1, 2_664_669_001, true, true]);
    await sleep(20);
  }
});

const PARTS = 150;

/** Its functions are long and nested, so that none is compiled on a guess. It ends with a sum and a place. */
const chunk = (name) => `
  globalThis.runs = (globalThis.runs ?? 0) + 1;
  class Base { constructor(step) { this.step = step; } }
  const parts = [${Array.from({ length: PARTS }, (_, index) => `
    () => { /* ${'.'.repeat(600)} */ return class extends Base { get = () => { /* ${'.'.repeat(600)} */ return this.step + ${index} } } }`)}];
  const place = () => (() =>
    new Error().stack.match(/${name}.js:\\d+:\\d+/)[0])();
  globalThis.outcome = [runs, parts.reduce((sum, part) => sum + new (part())(1).get(), 0), place()];`;

const addScript = (url) => `new Promise((onload) => document.body.append(Object.assign(document.createElement('script'), { src: '${url}', onload })))`;

/** Gives the outcome of `work` in one fork after another, until one has had little to compile. */
async function repeatUntilCompiled(tine, work) {
  const outcomes = [];
  const compileInFork = async () => {
    await sleep(200);
    const before = tine.log().length;
    outcomes.push(await evaluateInFork(tine.endpoint, work));
    return tine.log().slice(before).split('into bytecode').length;
  };
  await expect.poll(compileInFork, { timeout: 60_000, intervals: [0] }).toBeLessThan(PARTS / 3);
  return outcomes;
}

const REPORTING = { env: { ...process.env, JSC_reportBytecodeCompileTimes: '1' } };

for (const [kind, head, load] of [['script', '', addScript('/late.js')], ['module', "import { unused } from './other.js';", "import('/late.js')"]]) {
  test(`a ${kind} that only forks load is compiled for them, and never run`, async (t) => {
    const site = await useSite(t, { '/': '<body>', '/late.js': head + chunk('late'), '/other.js': 'export let unused' });
    const tine = await useTine(t, ['--prepare', `${site.origin}/`], REPORTING);
    const [first, ...others] = await repeatUntilCompiled(tine, `${load}.then(() => outcome)`);
    assert.deepEqual(first.slice(0, 2), [1, PARTS * (PARTS + 1) / 2]);
    assert.ok(others.length > 0);
    others.forEach((outcome) => assert.deepEqual(outcome, first));
    assert.doesNotMatch(tine.log(), /died/);
  });
}

test('a template is not held up by a script that would never end', async (t) => {
  const padding = ' '.repeat(1000);
  const routes = { '/': '<body>', '/loop.js': `if (!globalThis.document) for (;;);${padding}`, '/call.js': `eval("for (;!globalThis.document;);");${padding}` };
  const site = await useSite(t, { ...routes, '/late.js': chunk('late') });
  const tine = await useTine(t, ['--prepare', `${site.origin}/`], REPORTING);
  const work = `(async () => { await import('/loop.js'); ${['/loop.js', '/call.js', '/late.js'].map((url) => `await ${addScript(url)};`).join('')} return runs })()`;
  assert.deepEqual(new Set(await repeatUntilCompiled(tine, work)), new Set([1]));
  assert.doesNotMatch(tine.log(), /died/);
});

test('a new template compiles what the forks of another have run of the same script', async (t) => {
  const site = await useSite(t, { '/': '<script src=/app.js></script>', '/app.js': `function work() { ${chunk('app')}; return outcome }` });
  const tine = await useTine(t, ['--prepare', `${site.origin}/`], REPORTING);
  const [first] = await repeatUntilCompiled(tine, 'work()');
  const before = tine.log().length;
  await tine.get('/profiles/second', { method: 'PUT', body: JSON.stringify({ url: `${site.origin}/?second` }) });
  await expect.poll(() => tine.log().slice(before).split('into bytecode').length, { timeout: 30_000 }).toBeGreaterThan(3 * PARTS);
  assert.deepEqual(await evaluateInFork(`${tine.endpoint}/?profile=second`, 'work()'), first);
});
