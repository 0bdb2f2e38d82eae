// `tine run`, `tine status`, and what a daemon shows of itself.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { chromium, expect } from '@playwright/test';
import { connect, connectToPage, evaluateInFork } from './lib/cdp.mjs';
import { useSite } from './lib/site.mjs';
import { DEBUG_TINE, isRunning, processTree, processesNamed, runTine, useFolder, useTine } from './lib/tine.mjs';

const SDK = new URL('../protocol/sdk/dist/index.js', import.meta.url);
const node = (script) => ['--', process.execPath, '--input-type=module', '-e', script];

test("run points a command at a private daemon, and gives the command's status", async (t) => {
  const folder = useFolder(t, { 'tine.toml': 'profiles.app.url = "data:text/html,<title>App</title>"' });
  const { status, stdout, stderr } = await runTine(['run', '--config', 'tine.toml', '--profile', 'app', ...node(`
    const { connect, steps } = await import('${SDK}');
    await (await (await connect()).page({ as: 'app' })).run([steps.expectTitle('App')]);
    console.log(process.env.PW_TEST_CONNECT_WS_ENDPOINT);
    process.exit(3);`)], { cwd: folder, env: { ...process.env, TMPDIR: folder } });
  assert.equal(status, 3);
  assert.match(stdout, new RegExp(`^ws\\+unix://${folder}/.*:/playwright\\?profile=app\n$`));
  assert.match(stderr, /^tine: 1 connection on 1 fork in .*; app: 1 boot for 1 fork\n$/);
  assert.deepEqual(fs.readdirSync(folder), ['tine.toml']);
});

test('run can leave the choice of projects to the config, and says when nothing connected', async () => {
  const { stdout, stderr } = await runTine(['run', '--endpoint-only', ...node('console.log(process.env.PW_TEST_CONNECT_WS_ENDPOINT, process.env.TINE_ENDPOINT)')]);
  assert.match(stdout, /^undefined ws\+unix:.*:\/playwright\n$/);
  assert.match(stderr, /never connected/);
});

test('run passes signals on, and leaves no process', async () => {
  for (const [signal, expected] of [['SIGINT', 7], ['SIGTERM', 143]]) {
    const script = "process.on('SIGINT', () => process.exit(7)); console.log('ready'); setInterval(() => {}, 1000)";
    const tine = spawn(DEBUG_TINE, ['run', ...node(script)], { stdio: ['ignore', 'pipe', 'ignore'] });
    await once(tine.stdout, 'data');
    const processes = processTree(tine.pid);
    tine.kill(signal);
    assert.deepEqual(await once(tine, 'exit'), [expected, null]);
    assert.deepEqual(processes.filter(isRunning), []);
  }
});

test('run names a command or a profile that does not exist', async () => {
  assert.deepEqual(await runTine(['run', '--', 'no-such-command']).then(({ status, stderr }) => [status, /no-such-command/.test(stderr)]), [127, true]);
  assert.match((await runTine(['run', '--profile', 'admin', '--', 'true'])).stderr, /no profile named "admin".*--config/);
});

test('run needs no -- before the command', async () => {
  assert.equal((await runTine(['run', '--no-adopt', 'echo', 'a', '--profile', 'b'])).stdout, 'a --profile b\n');
});

test('the usual mistakes say what to do', async (t) => {
  const tine = await useTine(t);
  const { port } = new URL(tine.endpoint);
  assert.match((await runTine(['serve', '--fork', '--port', port])).stderr, /in use.*--port/);
  await assert.rejects(chromium.connect(tine.endpoint), /Add \/playwright/);
  const socket = `${useFolder(t)}/none`;
  assert.match((await runTine(['status', '--socket', socket])).stderr, /tine serve/);
  await assert.rejects(import(SDK).then(async (sdk) => (await sdk.connect(`ws+unix://${socket}:/`)).page()), /tine serve/);
});

test('a reader that leaves early causes no panic', async () => {
  for (const args of [['doctor'], ['completions', 'bash']]) {
    const tine = spawn(DEBUG_TINE, args, { stdio: ['ignore', 'pipe', 'ignore'] });
    tine.stdout.destroy();
    assert.deepEqual(await once(tine, 'exit'), [0, null]);
  }
});

test('status, metrics and the log show templates, connections and forks', async (t) => {
  const tine = await useTine(t, ['--prepare', 'about:blank', '--log-format', 'json']);
  await evaluateInFork(tine.endpoint, '1');
  await expect.poll(async () => (await tine.status()).forks.cpu_seconds).toBeGreaterThan(0);
  t.after((await connect(tine.endpoint)).close);
  await expect.poll(async () => (await tine.status()).forks.started).toBe(2);

  const status = async (...args) => (await runTine(['status', '--port', new URL(tine.endpoint).port, ...args])).stdout;
  assert.match(await status(), /Connections: 1 of 256 open.*\nForks: 2 so far, 0 died.*\ndefault +ready .* 1 +2\n$/s);
  assert.equal(JSON.parse(await status('--json')).templates[1].forks, 2);
  const metrics = (await (await tine.get('/metrics')).text()).trimEnd().split('\n');
  for (const line of ['tine_connections_open 1', '# TYPE tine_forks_total counter', 'tine_template_forks_total{template="default"} 2']) assert.ok(metrics.includes(line), line);
  assert.deepEqual(metrics.filter((line) => !/^(# (HELP|TYPE) tine_\w+ .+|tine_\w+(\{template="[^"]+"\})? [\d.]+)$/.test(line)), []);
  expect(tine.log().trimEnd().split('\n').map((line) => JSON.parse(line)).at(-1)).toMatchObject({ level: 'INFO', message: 'booted', template: 'default' });
});

test('/healthz tells booting from ready, and a connection waits for the boot', async (t) => {
  const folder = useFolder(t);
  const site = await useSite(t, { '/': () => {} });
  const starting = useTine(t, ['--socket', `${folder}/socket`, '--prepare', site.origin]);
  const [, response] = await once(site.server, 'request');
  const health = () => execFileSync('curl', ['--silent', '--noproxy', '*', '--write-out', '%{http_code}', '--unix-socket', `${folder}/socket`, 'http://tine/healthz'], { encoding: 'utf8' });
  assert.equal(health(), 'booting\n503');
  const title = evaluateInFork(`ws+unix://${folder}/socket:/`, 'document.title');
  response.setHeader('content-type', 'text/html').end('<title>late</title>');
  await starting;
  assert.deepEqual([health(), await title], ['ready\n200', 'late']);
  assert.match((await runTine(['status', '--socket', `${folder}/socket`])).stdout, /, ready, /);
});

test('without --fork, a session has every compiler, and a runaway script ends with its client', async (t) => {
  const tine = await useTine(t, [], { mode: [], env: { ...process.env, JSC_reportFTLCompileTimes: '1' } });
  const page = await connectToPage(tine.endpoint);
  void page.evaluate('function spin(n) { let sum = 0; for (let i = 0; i < n; i++) sum += i % 7; return sum } for (;;) spin(1000)');
  await expect.poll(tine.log, { timeout: 20_000 }).toMatch(/Optimized spin.* using FTL/);
  page.close();
  await expect.poll(() => processesNamed(tine.pid, 'fork')).toEqual([]);
  assert.match((await runTine(['serve', '--prepare', 'about:blank'])).stderr, /need --fork/);
});

test('doctor passes here, and says how to mend missing fonts', async (t) => {
  const { status, stdout } = await runTine(['doctor']);
  assert.match(stdout, /^ok +engine: .*\nok +forking: .*\nok +fonts: /);
  assert.equal(status, 0);
  const FONTCONFIG_FILE = `${useFolder(t, { 'fonts.conf': '<fontconfig/>' })}/fonts.conf`;
  const broken = await runTine(['doctor'], { env: { ...process.env, FONTCONFIG_FILE } });
  assert.match(broken.stdout, /FAULT .*fonts-liberation/);
  assert.equal(broken.status, 1);
});

test('completions know the options', async () => {
  assert.match((await runTine(['completions', 'bash'])).stdout, /--max-connections/);
});
