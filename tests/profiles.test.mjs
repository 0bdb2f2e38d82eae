// Profiles from a config file: their fields, their bases, their mistakes, and when they boot again.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import { by, connect, steps } from '../protocol/sdk/dist/index.js';
import { evaluateInFork } from './lib/cdp.mjs';
import { useSite } from './lib/site.mjs';
import { runTine, useFolder, useTine } from './lib/tine.mjs';

const PAST_RECHECK_MS = 2100;
const PASSWORD = 'correct "horse" & battery/staple';
const env = { ...process.env, ADMIN_PASSWORD: PASSWORD };

const useConfig = (t, toml, files, args = []) =>
  useTine(t, ['--config', `${useFolder(t, { 'tine.toml': toml, ...files })}/tine.toml`, ...args], { env });

async function failedStart(t, toml) {
  const folder = useFolder(t, { 'tine.toml': toml });
  const { status, stderr } = await runTine(['serve', '--fork', '--port', '0', '--config', 'tine.toml'], { cwd: folder, env: { ...env, TMPDIR: folder } });
  assert.equal(status, 1);
  return stderr;
}

const html = (make) => (request, response) => response.setHeader('content-type', 'text/html').end(make(request));
const bootsOf = async (tine, name) => (await tine.status()).templates.find((template) => template.name === name).boots;

test("Django's admin is signed in once, and served to 50 forks", async (t) => {
  const script = fileURLToPath(new URL('django/admin_site.py', import.meta.url));
  const django = spawn('/usr/bin/python3', [script, `${useFolder(t)}/db`], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  t.after(() => django.kill());
  const origin = `http://127.0.0.1:${Number(await once(django.stdout, 'data').then(([port]) => port))}`;
  const tine = await useConfig(t, `[profiles.admin]
    url = "${origin}/admin/"
    timeout = 30000
    setup = [
      { fill = { label = "Username" }, value = "admin" },
      { fill = { label = "Password" }, value = { env = "ADMIN_PASSWORD" } },
      { click = { role = "button", name = "Log in" } },
      { expect = { role = "heading", name = "Site administration" } },
    ]`);
  const daemon = await connect(tine.endpoint);
  for (let fork = 0; fork < 50; fork++) {
    const page = await daemon.page({ as: 'admin' });
    await page.run([
      by.role('link', { name: 'Users', exact: true }).click(),
      by.css('#result_list').by.role('link', { name: 'admin', exact: true }).expect.toBeVisible(),
    ], { timeout: 30_000 }).finally(() => page.close());
  }
  assert.deepEqual(await (await fetch(`${origin}/sign-ins`)).json(), ['admin']);
});

test('each setup of a three-level chain runs once', async (t) => {
  const ran = [];
  const site = await useSite(t, {
    '/': '<script>levels = []; reach = (level) => fetch(`/ran?${level}`, { method: "POST" }) && levels.push(level)</script>',
    '/ran': (_, response, url) => response.end(String(ran.push(url.search))),
  });
  const tine = await useConfig(t, `
    profiles.third = { base = "second", setup = [{ evaluate = "reach(3)" }] }
    profiles.second = { base = "first", setup = [{ evaluate = "reach(2)" }] }
    profiles.first = { url = "${site.origin}/", setup = [{ evaluate = "reach(1)" }] }`);
  for (const [name, levels] of Object.entries({ third: [1, 2, 3], first: [1], second: [1, 2] })) {
    for (let fork = 0; fork < 3; fork++) assert.deepEqual(await evaluateInFork(`${tine.endpoint}/?profile=${name}`, 'levels'), levels);
  }
  assert.deepEqual(ran, ['?1', '?2', '?3']);
});

test('every field reaches the page, its popups and the profiles that build on it', async (t) => {
  const site = await useSite(t, {
    '/': html(({ headers }) => `<script>sent = ${JSON.stringify([headers['x-team'], headers.cookie, headers['accept-language'].slice(0, 5)])}</script>`),
  });
  const state = {
    cookies: [{ name: 'session', value: '1', domain: '127.0.0.1', path: '/' }],
    origins: [{ origin: site.origin, localStorage: [{ name: 'theme', value: 'dark' }] }],
  };
  const tine = await useConfig(t, `[profiles.full]
    url = "${site.origin}/"
    viewport = { width = 400, height = 300 }
    locale = "de-DE"
    timezone = "Asia/Tokyo"
    storage_state = "auth/state.json"
    headers = { X-Team = "shop" }
    init_scripts = ["order = ['inline']", { path = "init.js" }]
    mocks = [{ url = "/api/*", json = { mocked = true } }]

    [profiles.again]
    base = "full"
    url = "/?again"`, { 'auth/state.json': `\ufeff${JSON.stringify(state)}`, 'init.js': `order.push('file') // ${'long '.repeat(50_000)}` });
  const look = `(async (w) => [w.innerWidth, w.sent, w.order, w.localStorage.theme, await (await w.fetch('/api/x')).json(), (1.5).toLocaleString(), new Date(0).getHours()])`;
  const expected = [400, ['shop', 'session=1', 'de-DE'], ['inline', 'file'], 'dark', { mocked: true }, '1,5', 9];
  for (const name of ['full', 'again']) assert.deepEqual(await evaluateInFork(`${tine.endpoint}/?profile=${name}`, `${look}(window)`), expected);
  const inPopup = `new Promise((resolve) => { const w = open('/'); setInterval(() => w.sent && resolve(w), 10) }).then(${look})`;
  assert.deepEqual(await evaluateInFork(`${tine.endpoint}/?profile=full`, inPopup), expected);
});

test('a mistake names its line and key', async (t) => {
  const head = '# profiles\n[profiles.a]\nurl = "about:blank"\n';
  for (const [toml, expected] of [
    [`${head}viewprot = 1`, /tine.toml:4: profiles.a.viewprot: unknown field/],
    [`${head}viewport = { width = "wide", height = 1 }`, /tine.toml:4: profiles.a.viewport.width: invalid type/],
    [`${head}setup = [\n{ click = "a" },\n{ click = { rol = "link" } },\n]`, /tine.toml:6: profiles.a.setup\[1\].click.rol: unknown field/],
    [`${head}setup = [\n{ fill = "input" }]`, /tine.toml:5: profiles.a.setup\[0\]: `fill` needs `value`/],
    [`${head}setup = [{ click = { css = "a:has(" } }]`, /tine.toml:4: profiles.a.setup\[0\].click: /],
    [`${head}setup = [{ click = "txet=Save" }]`, /tine.toml:4: profiles.a.setup\[0\].click: .*txet/],
    [`${head}timezone = "Mars/Olympus"`, /tine.toml:4: profiles.a.timezone: expected a time zone/],
    [`${head}headers.Key = { env = "NO_SUCH_VARIABLE" }`, /tine.toml:4: profiles.a.headers.Key: .*"NO_SUCH_VARIABLE" is not set/],
    [`${head}max_age = { env = "ADMIN_PASSWORD" }`, /tine.toml:4: profiles.a.max_age: invalid type: string "\[secret\]"/],
    [`${head}storage_state = "gone.json"`, /tine.toml:4: profiles.a.storage_state: cannot read gone.json/],
    [`${head}base = "b"`, /tine.toml:4: profiles.a.base: there is no profile named "b"/],
    [`${head}base = "b"\n[profiles.b]\nbase = "a"`, /tine.toml:4: profiles.a.base: the bases go round in a circle/],
    [`${head}[profiles."a b"]\nbase = "a"`, /tine.toml:4: profiles.a b: a name has/],
    [`${head}locale = "hunter2`, /^tine: tine.toml:4: (?!.*hunter2).*\n$/],
    [`${head}locale\u00a0= "de"`, /tine.toml:4: .*U\+00A0/],
    ['', /tine.toml has no \[profiles.NAME\]/],
    ['[profile.a]', /tine.toml:1: profile: unknown field `profile`, expected `profiles`/],
    [Buffer.from('# é', 'latin1'), /tine.toml is not UTF-8/],
  ]) assert.match(await failedStart(t, toml), expected);
});

test('a config may have a byte order mark, CRLF or UTF-16', async (t) => {
  const toml = '\ufeff[profiles.a]\r\nurl = "about:blank"\r\nsetup = [{ evaluate = "document.title = \'é\'" }]\r\n';
  for (const encoding of ['utf8', 'utf16le']) {
    assert.equal(await evaluateInFork((await useConfig(t, Buffer.from(toml, encoding))).endpoint, 'document.title'), 'é');
  }
});

test('a failed setup is an error with a screenshot, and without the secret', async (t) => {
  const site = await useSite(t, { '/': '<form><input name=password aria-label=Password><button>Go</button></form>' });
  const fill = '{ fill = { label = "Password" }, value = { env = "ADMIN_PASSWORD" } }';
  for (const failing of ['{ expect = "input", value = "other" }', '{ click = "button" }, { expect_url = "/home" }']) {
    const log = await failedStart(t, `profiles.a = { url = "${site.origin}/", timeout = 1000, setup = [${fill}, ${failing}] }`);
    assert.match(log, /profile "a" cannot boot .*: Step \d \(expect.*\[secret\]/s);
    assert.doesNotMatch(log, /correct|horse|battery/);
    const [, screenshot] = /Screenshot: (.*)/.exec(log);
    assert.equal(fs.readFileSync(screenshot).toString('latin1', 1, 4), 'PNG');
    assert.equal(fs.statSync(screenshot).mode & 0o077, 0);
  }
});

describe('an old deploy is never served', { concurrency: true }, () => {
  test('when a script changes, or the document names another', async (t) => {
    const deploy = { name: 'a.js', version: 1 };
    const script = (_, response, url) => response.setHeader('cache-control', 'max-age=3600').end(`version = '${url.pathname}${deploy.version}'`);
    const site = await useSite(t, { '/': html(() => `<script src=/${deploy.name}></script>`), '/a.js': script, '/b.js': script });
    const tine = await useConfig(t, `profiles.app.url = "${site.origin}/"\nprofiles.child.base = "app"`);
    for (const [change, expected] of [[{}, '/a.js1'], [{ version: 2 }, '/a.js2'], [{ name: 'b.js' }, '/b.js2']]) {
      Object.assign(deploy, change);
      await sleep(PAST_RECHECK_MS);
      const versions = await Promise.all(['child', 'child', 'app'].map((name) => evaluateInFork(`${tine.endpoint}/?profile=${name}`, 'version')));
      assert.deepEqual(versions, Array(3).fill(expected));
    }
    assert.deepEqual([await bootsOf(tine, 'app'), await bootsOf(tine, 'child')], [3, 3]);
  });

  test('but data and nonces are no deploy', async (t) => {
    const site = await useSite(t, {
      '/': html(() => `<script src=/a.js?${Math.random()}></script><script>token = ${Math.random()}</script><p>${Date.now()}`),
      '/a.js': (_, response) => response.end(`// ${Math.random()}`),
    });
    const tine = await useTine(t, ['--prepare', site.origin]);
    const token = await evaluateInFork(tine.endpoint, 'token');
    await sleep(PAST_RECHECK_MS);
    assert.equal(await evaluateInFork(tine.endpoint, 'token'), token);
  });

  test('or a page that is past its max_age', async (t) => {
    const tine = await useConfig(t, 'profiles.a = { url = "data:text/html,<script>drawn = Math.random()</script>", max_age = 1 }');
    const drawn = await evaluateInFork(tine.endpoint, 'drawn');
    await sleep(1100);
    assert.notEqual(await evaluateInFork(tine.endpoint, 'drawn'), drawn);
  });

  test('or one whose backend is down, until that is back', async (t) => {
    let status = 200;
    const site = await useSite(t, { '/': (_, response) => response.writeHead(status, { 'content-type': 'text/html' }).end('<title>up</title>') });
    const tine = await useTine(t, ['--prepare', site.origin], { env: { ...env, TMPDIR: useFolder(t) } });
    status = 502;
    await sleep(PAST_RECHECK_MS);
    await assert.rejects((await connect(tine.endpoint)).page(), { status: 503, message: /profile "default" cannot boot .*status 502/ });
    status = 200;
    await expect.poll(() => bootsOf(tine, 'default'), { timeout: 20_000 }).toBe(2);
    assert.equal(await evaluateInFork(tine.endpoint, 'document.title'), 'up');
  });

  test('or an old copy of a --static folder', async (t) => {
    const site = await useSite(t, { '/api': 'from the server' });
    const app = (version) => ({
      'index.html': '<!doctype html><title>app</title><script type=module src="/assets/é%20.js"></script>',
      'assets/é .js': `window.version = ${version}`, 'about.html': '<title>about</title>', '.env': 'SECRET=1',
    });
    const folder = useFolder(t, app(1));
    const tine = await useTine(t, ['--static', `${site.origin}=${folder}`, '--prepare', `${site.origin}/orders/7`]);
    const page = await (await connect(tine.endpoint)).page();
    t.after(() => page.close());
    const get = (path) => steps.evaluate(async (own) => (await fetch(own)).text(), path);
    assert.deepEqual(await page.run([get('/api'), get('/.env'), steps.evaluate('version')]), ['from the server', 'Not found', 1]);

    fs.rmSync(folder, { recursive: true });
    fs.renameSync(useFolder(t, app(2)), folder);
    await sleep(PAST_RECHECK_MS);
    assert.equal(await evaluateInFork(tine.endpoint, 'version'), 2);
    await page.run([steps.goto('/about'), steps.expectTitle('about')]);
  });
});

test('a storage state brings its IndexedDB, and /json/version leads to the profile', async (t) => {
  const { origin } = await useSite(t, { '/': '' });
  const records = [{ key: 'user', valueEncoded: { o: [{ k: 'name', v: 'Ada' }, { k: 'key', v: { ab: { b: 'AAA=' } } }], id: 1 } }];
  const indexedDB = [{ name: 'app', version: 1, stores: [{ name: 'auth', autoIncrement: false, indexes: [], records }] }];
  const state = JSON.stringify({ origins: [{ origin, localStorage: [], indexedDB }] });
  const tine = await useConfig(t, `profiles.a.url = "about:blank"\nprofiles.b = { url = "${origin}/", storage_state = "state.json" }`, { 'state.json': state });
  const { webSocketDebuggerUrl } = await (await tine.get('/json/version?profile=b')).json();
  assert.deepEqual(await evaluateInFork(webSocketDebuggerUrl, `(async () => {
    const outcome = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
    const user = await outcome((await outcome(indexedDB.open('app'))).transaction('auth').objectStore('auth').get('user'));
    return [user.name, user.key.byteLength];
  })()`), ['Ada', 2]);
});

test('a slow boot says what it is doing', async (t) => {
  const tine = await useConfig(t, `[profiles.slow]
    url = "data:text/html,<script>setTimeout(() => document.title = 'up', 3500)</script>"
    setup = [{ expect_title = "up" }, { evaluate = "1" }]`);
  assert.match(tine.log(), /still booting.*slow.*step 1 of 2 \(expect_title\)/);
});
