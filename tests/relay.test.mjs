// Playwright's own protocol: contexts as forks, and the calls that tests make most.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { connect } from './lib/cdp.mjs';
import { useRelay } from './lib/playwright.mjs';
import { processesNamed } from './lib/tine.mjs';

const routes = {
  '/': `<!doctype html><title>Home</title><label>Name <input></label><input type=file hidden>
    <button onclick="fetch('/api').then((reply) => reply.text()).then((text) => this.after(text))">Load</button>
    <button onclick="this.textContent = prompt('Who?')">Ask</button>
    <a href=/api download=report.txt>Save</a> <a href=/inner target=_blank>More</a><iframe src=/inner></iframe>`,
  '/inner': '<h1>Inner</h1>',
  '/api': 'from the server',
  '/worker.js': 'self.answer = 42; console.log("ready")',
};

test('values cross in both directions, with handles and bindings', async (t) => {
  const page = await (await useRelay(t, routes)).newPage();
  const value = { date: new Date(5), big: 2n ** 70n, list: [NaN, -0, undefined, /a/gi], bytes: new Uint8Array([1, 2]), text: '\ud800' };
  value.self = value;
  assert.deepEqual(await page.evaluate((same) => same, value), value);
  await page.exposeFunction('double', (number) => number * 2);
  await page.goto('/');
  assert.equal(await page.evaluate((input) => double(input.tagName.length), await page.$('input')), 10);
  await assert.rejects(page.evaluate('missing()'), /ReferenceError/);
});

test('events reach a listener that subscribes just after the action', async (t) => {
  const page = await (await useRelay(t, routes)).newPage();
  await page.goto('/');
  const [, response] = await Promise.all([page.getByText('Load').click(), page.waitForResponse('**/api')]);
  assert.equal(await response.text(), 'from the server');
  await Promise.all([page.getByText('Ask').click(), page.waitForEvent('dialog').then((dialog) => dialog.accept('Ada'))]);
  await expect(page.getByRole('button').last()).toHaveText('Ada');
});

test('routes, frames, popups, downloads, uploads and workers', async (t) => {
  const page = await (await useRelay(t, routes)).newPage();
  await page.goto('/');
  await page.route('/api', (route) => route.fulfill({ body: 'mocked' }), { times: 1 });
  await page.getByText('Load').click();
  await expect(page.locator('body')).toContainText('mocked');
  await expect(page.frameLocator('iframe').getByRole('heading')).toHaveText('Inner');
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.getByText('More').click()]);
  await expect(popup).toHaveURL(/inner$/);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save').click()]);
  assert.deepEqual([download.suggestedFilename(), `${(await (await download.createReadStream()).toArray())[0]}`], ['report.txt', 'from the server']);
  await page.locator('[type=file]').setInputFiles(import.meta.filename);
  assert.match(await page.locator('[type=file]').evaluate((input) => input.files[0].text()), /^\/\/ Playwright's own protocol/);
  const [worker] = await Promise.all([page.waitForEvent('worker'), page.evaluate('void new Worker("/worker.js")')]);
  assert.equal(await worker.evaluate('answer'), 42);
});

test('a failure says what was in the way', async (t) => {
  const page = await (await useRelay(t, routes)).newPage();
  await page.setContent('<button>One</button><button>Two</button><div id=veil style="position: fixed; inset: 0"></div>');
  await assert.rejects(page.getByText('One').click({ timeout: 200 }), /Timeout 200ms exceeded[^]*<div id="veil"><\/div> intercepts pointer events/);
  await assert.rejects(page.getByRole('button').click(), /strict mode violation[^]*2\) <button>Two<\/button> aka getByRole\('button', { name: 'Two' }\)/);
  await assert.rejects(page.context().browser().newContext({ recordVideo: { dir: 'videos' } }), /does not support the context option recordVideo/);
});

test('a profile gives its page to the first newPage of each context', async (t) => {
  const relay = await useRelay(t, routes, ({ origin }) => ['--prepare', origin]);
  const browser = await relay.connect('?profile=default');
  for (const name of ['first', 'second']) {
    const page = await browser.newPage();
    await expect(page.getByLabel('Name')).toHaveValue('');
    await page.getByLabel('Name').fill(name);
    assert.deepEqual([await page.title(), page.frames().length], ['Home', 2]);
  }
});

test('a fork that dies fails only its own test', async (t) => {
  const { tine, newPage } = await useRelay(t, routes);
  const [bystander, known] = [await newPage(), processesNamed(tine.pid, 'fork')];
  const page = await newPage();
  const waiting = page.getByText('never').click();
  process.kill(processesNamed(tine.pid, 'fork').find((pid) => !known.includes(pid)), 'SIGKILL');
  await Promise.all([page.waitForEvent('crash'), assert.rejects(waiting, /Target crashed: .*SIGKILL/)]);
  await page.close();
  assert.deepEqual([await bystander.evaluate('1'), await (await newPage()).evaluate('2')], [1, 2]);
});

test('a runaway script times its test out, and its context still closes', async (t) => {
  const { newPage } = await useRelay(t, routes);
  const page = await newPage();
  await page.setContent('<button onclick="for (;;);">Hang</button>');
  await assert.rejects(page.getByText('Hang').click({ timeout: 100 }), /Timeout 100ms exceeded. A script of the page has not returned/);
  await page.context().close();
  assert.deepEqual([page.isClosed(), await (await newPage()).evaluate('1')], [true, 1]);
});

test('a message that cannot be answered closes the connection with the cause', async (t) => {
  const { tine } = await useRelay(t, routes);
  const { socket } = await connect(`${tine.endpoint}/playwright`, { headers: { 'user-agent': 'Playwright/1.66.0' } });
  socket.send('{"id": 1}');
  assert.match(`${(await once(socket, 'close'))[1]}`, /missing field `guid`/);
});
