// Scenarios through `LP.run`.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connectToPage } from './lib/cdp.mjs';
import { serveSite } from './lib/site.mjs';
import { startTine } from './lib/tine.mjs';

const APP = `<!doctype html><title>Shop</title>
  <h1>Orders</h1>
  <form onsubmit="event.preventDefault(); save(this)">
    <label>Title <input name=title></label>
    <label><input type=checkbox name=rush> Rush</label>
    <select aria-label=Size name=size><option value=s>Small<option value=l>Large</select>
    <input type=file data-testid=file onchange="this.files[0].text().then((text) => note.textContent = text)">
    <button>Save</button>
  </form>
  <p role=status id=note></p>
  <ul><li>Tea <button>Remove</button><li>Milk <button onclick="this.parentNode.remove()">Remove</button></ul>
  <button onclick="note.textContent = confirm('Sure?')">Ask</button>
  <button onclick="setTimeout(() => document.forms[0].title.value = 'late', 150)">Later</button>
  <a href=/other target=_blank>Help</a>
  <div id=host></div><iframe src=/other title=inner></iframe>
  <script>
    host.attachShadow({ mode: 'open' }).innerHTML = '<button>In the shadow</button>';
    onpopstate = () => note.textContent = location.pathname;
    async function save(form) {
      const body = JSON.stringify({ title: form.title.value, rush: form.rush.checked, size: form.size.value });
      note.textContent = await (await fetch('/api/orders', { method: 'POST', body })).text();
    }
  </script>`;

let site, tine;
before(async () => {
  const routes = {
    '/': APP,
    '/other': '<title>Other</title><button onclick="this.textContent = event.isTrusted">Inner</button>',
    '/api/orders': (_, response) => setTimeout(() => response.end('Saved'), 60),
  };
  site = await serveSite({ routes });
  tine = await startTine(['--prepare', site.origin]);
});
after(() => Promise.all([tine.stop(), site.close()]));

async function run(steps, timeout) {
  const page = await connectToPage(tine.endpoint);
  return page.send('LP.run', { steps, timeout }, page.sessionId).finally(page.close);
}
const last = async (steps) => (await run(steps)).steps.at(-1).value;
const button = (name) => ({ role: 'button', name });
const status = { role: 'status' };
const script = (evaluate) => ({ evaluate });

test('a form is filled and sent, and the step after the click sees the answer', async () => {
  const report = await run([
    { fill: { label: 'Title' }, value: 'Sale' },
    { press: 'Backspace' },
    { check: { label: 'Rush' } },
    { select: { label: 'Size' }, option: 'Large' },
    { click: button('Save') },
    { read: status },
    { expect_request: { url: '/api/*', method: 'POST', status: 200 } },
  ]);
  assert.equal(report.steps[5].value, 'Saved');
  assert.deepEqual(JSON.parse(report.steps[6].value.body), { title: 'Sal', rush: true, size: 'l' });
  assert.deepEqual(report.requests, [{ method: 'POST', url: `${site.origin}/api/orders`, status: 200 }]);
});

test('a step that opts out of settling returns before the answer', async () => {
  assert.equal(await last([{ click: button('Save'), settle: false }, { read: status }]), '');
});

test('a parked check wakes when only a control changes', async () => {
  assert.equal(await last([{ click: button('Later') }, { expect: { label: 'Title' }, value: 'late' }, { read: { label: 'Title' }, what: 'value' }]), 'late');
});

test('locators filter, pierce shadow roots and enter frames', async () => {
  const inner = { role: 'button', frame: { title: 'inner' } };
  const { steps } = await run([
    { click: { ...button('Remove'), within: { role: 'listitem', has_text: 'milk' } } },
    { read: 'li', all: true },
    { read: { text: { regex: 'SHADOW$', flags: 'i' } }, what: 'role' },
    { click: inner },
    { read: inner },
  ]);
  assert.deepEqual([steps[1].value, steps[2].value, steps[4].value], [['Tea Remove'], 'button', 'true']);
});

test('mocks, dialogs, uploads, routes and popups', async () => {
  assert.equal(await last([{ mock: { url: '/api/orders', body: 'Mocked' } }, { click: button('Save') }, { read: status }]), 'Mocked');
  assert.equal(await last([{ click: button('Ask') }, { read: status }]), 'false');
  assert.equal(await last([{ dialogs: 'accept' }, { click: button('Ask') }, { read: status }]), 'true');
  assert.equal(await last([{ upload: { test_id: 'file' }, files: { name: 'a.txt', text: 'é' } }, { read: status }]), 'é');
  assert.equal(await last([{ route: '/orders/7' }, { expect_url: '/orders/*' }, { read: status }]), '/orders/7');
  assert.equal(await last([{ click: { text: 'Help' } }, { switch_to: 'popup' }, script('document.title')]), 'Other');
});

test('ARIA snapshots and screenshots', async () => {
  assert.equal(await last([{ expect: 'body', aria: '- heading "Orders" [level=1]' }, { read: 'h1', what: 'aria' }]), '- heading "Orders" [level=1]');
  const png = Buffer.from(await last([{ screenshot: {} }]), 'base64');
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [1280, 720]);
});

const FAILURES = {
  'a covered button': [
    [script(`void document.body.insertAdjacentHTML('beforeend', '<div id=veil style="position: fixed; inset: 0"></div>')`), { click: button('Save') }],
    /^Step 2 \(click getByRole\('button', { name: 'Save' }\)\): Timeout 200ms[^]*<div id="veil"><\/div> intercepts pointer events/,
  ],
  'a disabled button': [[script('document.forms[0].querySelector("button").disabled = true'), { click: button('Save') }], /element is not enabled/],
  'a button that never stops': [
    [script(`void document.forms[0].animate({ translate: ['0', '900px'] }, { duration: 900, iterations: Infinity })`), { click: button('Save') }],
    /element is not stable/,
  ],
  'an ambiguous locator': [[{ click: button('Remove') }], /strict mode violation[^]*resolved to 2 elements/],
  'another text': [[{ expect: 'h1', text: 'Invoices' }], /unexpected value "Orders"/],
  'a negated check without an element': [[{ expect: 'h2', text: 'x', not: true }], /Timeout/],
  'a request that is never sent': [[{ expect_request: { url: '/api/*' } }], /waiting for a request/],
  'a script that throws': [[script('missing()')], /ReferenceError/],
};
for (const [name, [steps, message]] of Object.entries(FAILURES)) {
  test(`fails on ${name}`, async () => {
    await assert.rejects(run(steps, 200), (error) => {
      assert.match(error.message, message);
      return error.data.failure.step === steps.length - 1;
    });
  });
}

test('a mistake in a step names the step and the key', async () => {
  await assert.rejects(run([{ click: 'h1' }, { clik: 'h1' }]), /step 2: unknown field `clik`/);
  await assert.rejects(run([{ click: 'h1', value: 'x' }]), /`value` does not go with `click`/);
  await assert.rejects(run([{ click: 'h1[' }]), /not a valid selector/);
});
