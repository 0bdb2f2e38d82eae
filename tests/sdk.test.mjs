// The SDK, and the profiles that clients define.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { expect } from '@playwright/test';
import { ProfileError, StepError, by, connect, launch, steps } from '../protocol/sdk/dist/index.js';
import { serveSite } from './lib/site.mjs';
import { DEBUG_TINE, useTine } from './lib/tine.mjs';

const APP = `<!doctype html><title>Shop</title>
  <label>Name <input placeholder=Who></label> <button title=Enter onclick="signIn()">Sign in</button>
  <p role=status id=note class="a b" data-testid=note style="color: red"></p>
  <ul><li>Tea <button disabled>Remove</button><li>Milk <button onclick="confirm('Sure?') && this.parentNode.remove()">Remove</button></ul>
  <input type=checkbox aria-label=Rush> <select aria-label=Size><option value=s>Small<option value=l>Large</select>
  <input type=file aria-label=File> <iframe srcdoc="<img alt=Logo width=9 height=9>"></iframe>
  <script>
    signIn = async () => note.textContent = await (await fetch('/sign-in', { method: 'POST', body: document.querySelector('input').value })).text();
    onpopstate = () => document.title = location.pathname;
  </script>`;

let signIns = 0;
let site;
let tine;
let recipe;
const status = by.role('status');

before(async () => {
  site = await serveSite({ routes: { '/': APP, '/sign-in': (_, response) => response.end(`Welcome ${++signIns}`) } });
  tine = await launch({ binary: DEBUG_TINE });
  recipe = { url: site.origin, setup: [by.label('Name').fill('Ada'), by.role('button', { name: /sign in/i }).click(), status.expect.toContainText('Welcome')] };
});

after(() => Promise.all([tine.close(), site.close()]));

test('clients share a profile by its name, and another recipe under that name is refused', async () => {
  const other = await connect(tine.endpoint);
  const [user] = await Promise.all([tine.profile('user', recipe), other.profile('user', recipe)]);
  await assert.rejects(other.profile('user', { url: site.origin }), { status: 409, message: /exists already, with another recipe/ });
  const [first, second] = await Promise.all([tine.page({ as: user, route: '/orders' }), other.page({ as: 'user' })]);
  const look = [status.text(), steps.evaluate(() => document.title)];
  assert.deepEqual([await first.run(look), await second.run(look), signIns], [['Welcome 1', '/orders'], ['Welcome 1', 'Shop'], 1]);
  await other.close();
  await assert.rejects(second.run(look), /has been closed/);
  await user.remove();
  await tine.profile('user', { url: site.origin });
  assert.equal((await first.run(look))[0], 'Welcome 1');
});

test('the builders give the steps that the daemon knows', async () => {
  const page = await tine.page();
  const [name, rush, size, milk] = [by.placeholder('Who'), by.label('Rush'), by.label('Size'), by.role('listitem').filter({ hasText: 'Milk' })];
  await page.run([
    steps.goto(site.origin), steps.history('reload'), steps.mock({ url: /sign-in$/, body: 'Mocked' }), steps.expectNoRequest({ url: '/sign-in' }),
    name.expect.toBeEmpty(), name.expect.toBeEditable(), name.focus(), name.expect.toBeFocused(), steps.type('ab'), steps.press('Backspace'),
    name.press('End'), name.type('c'), name.blur(), name.expect.toHaveValue('AC', { ignoreCase: true }), name.dblclick(), name.dragTo(rush),
    by.title('Enter').hover({ modifiers: ['Shift'] }), by.title('Enter').and(by.css('button')).click({ position: { x: 3, y: 3 } }),
    steps.expectRequest({ url: '/sign-in', body: 'ac' }), steps.waitFor((text) => document.body.innerText.includes(text), 'Mocked'),
    rush.check(), rush.expect.toBeChecked(), rush.uncheck(), rush.expect.not.toBeChecked(), rush.scrollIntoView(), rush.expect.toBeInViewport(),
    by.label('File').upload({ name: 'a.txt', text: 'a' }), by.label('File').expect.toHaveValue(/a\.txt$/),
    by.role('button', { name: 'Remove' }).first().expect.toBeDisabled(), by.text('Remove').last().expect.toBeEnabled(),
    steps.dismissDialogs(), milk.by.role('button').click(), milk.expect.toBeAttached(),
    steps.acceptDialogs(), milk.by.role('button').click(), milk.expect.toBeHidden(), milk.or(status).expect.toHaveCount(1),
    by.xpath('//iframe').frame.alt('Logo').expect.toBeVisible(), by.testId('note').expect.toHaveText('Mocked'),
    status.expect.toHaveAttribute('id'), status.expect.toHaveCSS('color', 'rgb(255, 0, 0)'), status.expect.toContainClass('b'),
    status.expect.toHaveRole('status'), name.expect.toHaveAccessibleName('Name'), by.title('Enter').expect.toHaveAccessibleDescription('Enter'),
    status.expect.toMatchAriaSnapshot('- status: Mocked'), steps.expectUrl('/'), steps.expectTitle('Other', { not: true }),
  ]);
  assert.deepEqual(await page.run([
    size.select({ label: 'Large' }), size.value(), by.selector('select >> option').allTexts(), status.innerText(), status.html(), status.attribute('lang'),
    status.style('display'), status.ariaSnapshot(), by.css('li').count(), status.evaluate((element, suffix) => element.id + suffix, '!'),
  ]), [['l'], 'l', ['Small', 'Large'], 'Mocked', 'Mocked', null, 'block', '- status: Mocked', 1, 'note!']);
  const [box, ...pictures] = await page.run([status.box(), status.screenshot(), steps.screenshot({ fullPage: true })]);
  assert.deepEqual(pictures.map((picture) => Buffer.from(picture, 'base64').readUInt32BE(16)), [box.width, 1280]);
});

test('a failing step throws, with the report', async () => {
  const page = await tine.page();
  const error = await page.run([steps.goto(site.origin), by.text('Nothing').click({ timeout: 50 })]).catch((thrown) => thrown);
  assert.ok(error instanceof StepError);
  assert.match(error.message, /Step 2 \(click getByText\('Nothing'\)\)/);
  assert.match(error.stack, /sdk\.test\.mjs/);
  assert.equal(error.report.requests[0].status, 200);
});

test('a profile that fails is never served, and leaves its name free', async () => {
  const error = await tine.profile('broken', { url: site.origin, setup: [by.text('Nothing').click({ timeout: 50 })] }).catch((thrown) => thrown);
  assert.ok(error instanceof ProfileError);
  assert.match(error.message, /profile "broken" cannot boot .*Step 1 \(click/);
  assert.equal(fs.readFileSync(error.screenshot).toString('latin1', 1, 4), 'PNG');
  fs.rmSync(path.dirname(error.screenshot), { recursive: true });
  await assert.rejects(tine.page({ as: 'broken' }), { status: 404 });
  await assert.rejects(tine.profile('broken', { url: site.origin, setup: [{ clik: 'a' }] }), /setup\[0\].clik: unknown field/);
  await assert.rejects(tine.profile('broken', { base: 'nobody' }), /no profile named "nobody"/);
  await assert.rejects(tine.profile('a/b', { url: site.origin }), /a name has/);
  await tine.profile('broken', { url: site.origin, mocks: [{ url: '/config', json: { env: 'test' } }] });
});

test("a client cannot read the daemon's environment", async () => {
  const setup = [{ fill: 'input', value: { env: 'PATH' } }];
  await assert.rejects(tine.profile('nosy', { url: site.origin, setup }), /setup\[0\].value: `env` works only in the daemon's config file/);
});

test('unused profiles are retired, and come back when they are asked for', async (t) => {
  const daemon = await useTine(t, ['--max-profiles', '2', '--retire-after', '3']);
  const client = await connect(daemon.endpoint);
  t.after(() => client.close());
  const names = async () => (await daemon.status()).templates.filter((own) => own.is_from_client).map((own) => own.name);
  for (const name of ['a', 'b']) await client.profile(name, { url: `data:text/html,<title>${name}</title>` });
  await client.profile('c', { base: 'a' });
  assert.deepEqual(await names(), ['a', 'c']);
  const page = await client.page({ as: 'c' });
  await assert.rejects(client.page({ as: 'b' }), { status: 503, message: /--max-profiles/ });
  await page.close();
  await expect.poll(names, { timeout: 20_000 }).toEqual([]);
  await (await client.page({ as: 'c' })).run([steps.expectTitle('a')]);
});

test('launch says why it failed, and leaves nothing behind a process that forgets to close', async () => {
  await assert.rejects(launch({ binary: DEBUG_TINE, config: 'gone.toml' }), /cannot read gone.toml/);
  await assert.rejects(launch({ binary: 'no-such-tine' }), /ENOENT.*\$TINE/);
  const script = `console.log((await (await import('${new URL('../protocol/sdk/dist/index.js', import.meta.url)}')).launch()).endpoint)`;
  const endpoint = execFileSync(process.execPath, ['--input-type=module', '-e', script], { env: { ...process.env, TINE: DEBUG_TINE }, encoding: 'utf8' });
  assert.equal(fs.existsSync(/unix:\/\/(.*)\/socket/.exec(endpoint)[1]), false);
});
