// Each supported Playwright client, and those that are refused.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { firefox, webkit } from 'playwright-core';
import { readTrace, testsIn } from './lib/reports.mjs';
import { useSite } from './lib/site.mjs';
import { runTine, useFolder, useTine } from './lib/tine.mjs';

const cwd = fileURLToPath(new URL('clients', import.meta.url));
const ROUTES = { '/': '<h1>Hello</h1><button onclick="this.previousSibling.textContent = `Clicked`">Go</button>' };

async function runSuite(t, minor) {
  const env = { ...process.env, CLIENT: `playwright-1.${minor}`, SITE: (await useSite(t, ROUTES)).origin, OUTPUT: useFolder(t) };
  const only = minor < 59 ? ['--grep', 'assertions that hold'] : [];
  const { stdout } = await runTine(['run', '--', process.execPath, `node_modules/${env.CLIENT}/cli.js`, 'test', ...only], { cwd, env });
  return testsIn(JSON.parse(stdout));
}

for (let minor = 59; minor <= 66; minor++) {
  test(`Playwright 1.${minor} gets the right verdicts, and a trace`, async (t) => {
    const tests = await runSuite(t, minor);
    assert.equal(tests.length, 8);
    for (const { title, status, error } of tests) {
      const [, verdict, text] = /(\w+): (.*)/.exec(title);
      assert.equal(status, verdict === 'passed' ? 'expected' : 'unexpected', `${title}\n${error}`);
      assert.ok(verdict === 'passed' || error.includes(text), `${title}\n${error}`);
    }
    const trace = readTrace(t, tests[0].attachments.trace);
    const click = trace.of('before').find(({ method }) => method === 'click');
    const step = trace.of('before').find((event) => event.class === 'Test' && event.callId === (click.stepId ?? click.callId));
    assert.match(step.title, /Click/);
    assert.equal(trace.of('frame-snapshot').filter(({ snapshot }) => snapshot.callId === click.callId).length, 3);
    assert.ok(trace.of('screencast-frame').length > 0);
  });
}

test('another version is refused, with the way out', async (t) => {
  const [{ status, error }] = await runSuite(t, 58);
  assert.equal(status, 'unexpected');
  assert.match(error, /serves Playwright 1\.59 to 1\.66 .* this client is 1\.58\.2.*connectOverCDP/);
});

test('Firefox and WebKit are refused by name', async (t) => {
  const { endpoint } = await useTine(t);
  for (const type of [firefox, webkit]) await assert.rejects(type.connect(`${endpoint}/playwright`), new RegExp(`asks for ${type.name()}`));
});

test("Python's client gets the right verdicts", async (t) => {
  const [{ endpoint }, site] = [await useTine(t), await useSite(t, ROUTES)];
  const env = { ...process.env, PYTHONPATH: '../../.tools/python' };
  const { stdout } = await promisify(execFile)('python3', ['verdicts.py', `${endpoint}/playwright`, site.origin], { cwd, env });
  assert.match(stdout, /^passed 2 200\nfailed Locator expected to have text 'Bye'\nActual value: Clicked/);
});
