// The project in tests/project, unchanged, under `tine run`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { readTrace, testsIn } from './lib/reports.mjs';
import { serveSite } from './lib/site.mjs';
import { runTine, useFolder } from './lib/tine.mjs';

/** What Chromium's errors say too. */
const REASONS = {
  'wrong text': /toHaveText[^]*Expected: "Call work"\nReceived: "Call home"/,
  'missing element': /toBeVisible[^]*Error: element\(s\) not found[^]*waiting for getByRole\('alert'\)/,
  'two elements': /strict mode violation: getByRole\('button'\) resolved to 2 elements[^]*aka getByRole\('button', \{ name: 'Add' \}\)/,
  'covered button': /Timeout 1000ms exceeded[^]*<div class="veil"><\/div> intercepts pointer events/,
  'other picture': /toHaveScreenshot[^]*\d+ pixels \(ratio (0\.9\d|1\.00) of all image pixels\) are different/,
};

test('an ordinary project passes and fails as it does on Chromium', async (t) => {
  const cwd = useFolder(t);
  fs.cpSync(new URL('project', import.meta.url), cwd, { recursive: true });
  fs.symlinkSync(new URL('../node_modules', import.meta.url), `${cwd}/node_modules`);
  const spare = await serveSite({});
  spare.close();
  const env = { ...process.env, PORT: new URL(spare.origin).port };
  const run = (...args) => runTine(['run', '--', 'npx', 'playwright', 'test', ...args], { cwd, env });

  assert.equal((await run('--grep', '@visual', '--update-snapshots')).status, 0);
  assert.equal((await run()).status, 1);
  const tests = testsIn(JSON.parse(fs.readFileSync(`${cwd}/results.json`)));
  assert.equal(tests.length, 11);
  for (const { title, status, error } of tests) {
    assert.equal(status, title in REASONS ? 'unexpected' : title.includes('retry') ? 'flaky' : 'expected', `${title}\n${error}`);
    if (title in REASONS) assert.match(error, REASONS[title]);
  }

  const attachmentsOf = (wanted) => tests.find(({ title }) => title === wanted).attachments;
  assert.ok(fs.statSync(attachmentsOf('other picture')['notes-diff.png']).size > 0);
  const { screenshot, trace, 'error-context': context } = attachmentsOf('wrong text');
  assert.equal(fs.readFileSync(screenshot).readUInt32BE(16), 1280);
  assert.match(fs.readFileSync(context, 'utf8'), /listitem.*: Call home/);
  assert.deepEqual(readTrace(t, trace).of('console').map(({ text }) => text), ['adding a note']);
  assert.ok(fs.existsSync(`${cwd}/playwright-report/index.html`));
});
