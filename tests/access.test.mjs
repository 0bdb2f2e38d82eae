// Who gets in, and what they can reach.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { by, connect, steps } from '../protocol/sdk/dist/index.js';
import { connect as connectRaw } from './lib/cdp.mjs';
import { useSite } from './lib/site.mjs';
import { processesNamed, runTine, useFolder, useTine } from './lib/tine.mjs';

const TOKEN = 'c2VjcmV0+c2VjcmV0/c2VjcmV0=';
const NOBODY = 65534;

async function useTineWithToken(t, args = []) {
  const folder = useFolder(t, { token: `${TOKEN}\r\n`, 'notes.txt': 'private' });
  return { folder, ...await useTine(t, ['--token-file', `${folder}/token`, ...args]) };
}

test('without a token, another user of the machine is refused', { skip: process.getuid() !== 0 && 'only root can become another user' }, async (t) => {
  const url = `${(await useTine(t)).endpoint.replace('ws', 'http')}/json/version`;
  const getAs = async (uid) => (await promisify(execFile)('curl', ['-q', '--silent', '--noproxy', '*', url], { uid, cwd: '/' })).stdout;
  assert.match(await getAs(NOBODY), /Only the daemon's own user/);
  assert.match(await getAs(0), /webSocketDebuggerUrl/);
});

test('a token is needed for all but /healthz, and waives the Host check', async (t) => {
  const tine = await useTineWithToken(t);
  for (const path of ['/json/version', '/metrics', '/status', `/status?token=${TOKEN}x`]) assert.equal((await tine.get(path)).status, 401);
  assert.equal((await tine.get('/profiles/a', { method: 'PUT', body: '{}' })).status, 401);
  assert.equal((await tine.get('/healthz')).status, 200);
  await assert.rejects(connectRaw(tine.endpoint), /401/);
  (await connectRaw(tine.endpoint, { headers: { host: 'tine.internal', authorization: `bearer ${TOKEN}` } })).close();
  await assert.rejects(connectRaw(`${tine.endpoint}/?token=${TOKEN}`, { origin: 'null' }), /403/);
  const { webSocketDebuggerUrl } = await (await tine.get(`/json/version?token=${TOKEN}`)).json();
  (await connectRaw(webSocketDebuggerUrl)).close();
  assert.equal((await runTine(['status', '--port', new URL(tine.endpoint).port, '--token-file', `${tine.folder}/token`])).status, 0);
  assert.ok(!tine.log().includes(TOKEN));
});

test('a token that is too short stops the start', async (t) => {
  const { stderr } = await runTine(['serve', '--port', '0', '--token-file', `${useFolder(t, { token: '\n' })}/token`]);
  assert.match(stderr, /at least 16 ASCII characters/);
});

test("with a token, clients cannot reach the daemon's files, and pages still work", async (t) => {
  const site = await useSite(t, { '/': '<input type=file><a download href="data:,text">Save</a><b>Text</b>' });
  const tine = await useTineWithToken(t);
  const client = await connect(tine.endpoint, { token: TOKEN });
  t.after(() => client.close());
  const page = await client.page({ as: await client.profile('app', { url: site.otherOrigin, timezone: 'Asia/Tokyo' }) });
  const look = [by.text('Text').box(), steps.evaluate('new Date(0).getHours()'), steps.screenshot()];
  const open = await connect((await useTine(t)).endpoint);
  t.after(() => open.close());
  const reference = await open.page({ as: await open.profile('app', { url: site.otherOrigin, timezone: 'Asia/Tokyo' }) });
  assert.deepEqual(await page.run(look), await reference.run(look));

  await assert.rejects(page.run([by.css('input').upload(`${tine.folder}/notes.txt`)]), /keeps clients from its files/);
  await page.run([by.css('input').upload({ name: 'a.txt', text: 'sent along' })]);
  await assert.rejects(page.run([steps.goto(`file://${tine.folder}/notes.txt`)]), /ERR_ACCESS_DENIED/);

  const browser = await chromium.connectOverCDP(`${tine.endpoint}/?profile=app&token=${TOKEN}`);
  t.after(() => browser.close());
  const [booted] = browser.contexts()[0].pages();
  const [download] = await Promise.all([booted.waitForEvent('download'), booted.getByText('Save').click()]);
  assert.equal(await download.failure(), 'canceled');
});

test("page code runs in the sandbox, without the daemon's environment", async (t) => {
  const tine = await useTine(t, ['--prepare', 'about:blank'], { env: { ...process.env, DEPLOY_KEY: 'hidden' } });
  const client = await connect(tine.endpoint);
  t.after(() => client.close());
  await client.page();
  const processes = ['template', 'fork'].flatMap((role) => processesNamed(tine.pid, role));
  // A new spare still has its template's name for a moment.
  assert.ok(processes.length >= 3);
  for (const pid of processes) {
    assert.match(fs.readFileSync(`/proc/${pid}/status`, 'utf8'), /NoNewPrivs:\s1\nSeccomp:\s2/);
    assert.doesNotMatch(fs.readFileSync(`/proc/${pid}/environ`, 'utf8'), /DEPLOY_KEY/);
  }
});

test("with a token, Playwright's own protocol still uploads and downloads, through the client", async (t) => {
  const site = await useSite(t, { '/': '<input type=file><a download href="data:,text">Save</a>' });
  const tine = await useTineWithToken(t);
  const browser = await chromium.connect(`${tine.endpoint}/playwright`, { headers: { authorization: `Bearer ${TOKEN}` } });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.origin);
  await page.setInputFiles('input', `${tine.folder}/notes.txt`);
  assert.equal(await page.evaluate('document.querySelector("input").files[0].text()'), 'private');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save').click()]);
  await download.saveAs(`${tine.folder}/saved`);
  assert.equal(fs.readFileSync(`${tine.folder}/saved`, 'utf8'), 'text');
  await assert.rejects(page.goto(`file://${tine.folder}/notes.txt`), /ERR_ACCESS_DENIED/);
});
