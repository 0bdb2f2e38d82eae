import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

function echo(request, response) {
  response.writeHead(200, { 'content-type': 'text/plain' }).write(`${request.headers['content-type']}\n`);
  request.pipe(response);
}

const browser = useBrowser({ routes: { '/echo': echo } });

/** Opens some markup. `seen()` gives the events of the named types since it was last called. */
async function open(t, markup, types = '', options = {}) {
  const page = await browser.newPage(t, options);
  await page.setContent(`<!doctype html>${markup}`);
  await page.evaluate((types) => {
    window.seen = [];
    for (const type of types.split(' ')) document.addEventListener(type, (event) => event.target.id && seen.push(`${type}:${event.target.id}`), true);
  }, types);
  const press = async (keys) => { for (const key of keys.split(' ')) await page.keyboard.press(key); };
  return { page, press, seen: () => page.evaluate(() => seen.splice(0).join(' ')) };
}

test('a double click fires its events in order', async (t) => {
  const types = 'pointerover pointerenter mouseover mouseenter pointerdown mousedown focus pointerup mouseup click dblclick';
  const { page, seen } = await open(t, '<button id=b>Go</button>', types);
  await page.dblclick('#b');
  assert.equal((await seen()).replaceAll(':b', ''), types.replace('dblclick', 'pointerdown mousedown pointerup mouseup click dblclick'));
});

test('keys edit a field, and Enter commits and submits it', async (t) => {
  const { page, press, seen } = await open(t, '<form id=f onsubmit="return false"><input id=i maxlength=9></form>', 'change submit');
  await page.locator('#i').pressSequentially('one two three');
  await press('Backspace Backspace Control+Shift+ArrowLeft Control+x Home Control+v End Backspace Enter');
  assert.equal(await page.inputValue('#i'), 'twoone');
  assert.equal(await seen(), 'change:i submit:f');
});

test('Tab follows tabindex, and Space and the arrows work controls', async (t) => {
  const markup = `<input id=a type=checkbox><button disabled></button><select id=b><option>x<option>y</select>
    <input id=c type=range tabindex=1>`;
  const { page, press, seen } = await open(t, markup, 'focus change');
  await press('Tab ArrowRight Tab Space Tab ArrowDown');
  assert.equal(await seen(), 'focus:c change:c focus:a change:a focus:b change:b');
  assert.deepEqual(await page.evaluate(() => [a.checked, b.value, c.value]), [true, 'y', '51']);
});

test('editable content splits and joins its lines', async (t) => {
  const { page, press } = await open(t, '<div id=e contenteditable><p>old</p></div>');
  await page.fill('#e', 'ab');
  await press('ArrowLeft Enter');
  assert.equal(await page.innerHTML('#e'), '<p>a</p><p>b</p>');
  await press('Backspace End Space');
  assert.equal(await page.innerHTML('#e'), '<p>ab&nbsp;</p>');
  await press('c Enter');
  assert.equal(await page.innerHTML('#e'), '<p>ab c</p><p><br></p>');
});

test('an empty editing host takes text, undo and redo', async (t) => {
  const { page, press } = await open(t, '<div id=e contenteditable></div>');
  await page.locator('#e').click();
  await press('a b Control+z');
  assert.equal(await page.textContent('#e'), '');
  await press('Control+Shift+z');
  assert.equal(await page.textContent('#e'), 'ab');
  await page.fill('#e', 'one\ntwo');
  assert.equal(await page.innerHTML('#e'), 'one<div>two</div>');
});

test('a drag carries its data to the target', async (t) => {
  const markup = `<p id=s draggable=true ondragstart="event.dataTransfer.setData('text', 'cargo')">Source</p>
    <p id=d ondragover="return false" ondrop="this.textContent = event.dataTransfer.getData('text'); return false">Target</p>`;
  const { page, seen } = await open(t, markup, 'dragstart drop dragend click');
  await page.dragAndDrop('#s', '#d');
  assert.deepEqual([await seen(), await page.textContent('#d')], ['dragstart:s drop:d dragend:s', 'cargo']);
});

test('a captured pointer stays with its element', async (t) => {
  const markup = '<p id=a onpointerdown="this.setPointerCapture(event.pointerId)">One</p><p id=b>Two</p>';
  const { page, seen } = await open(t, markup, 'gotpointercapture pointerup lostpointercapture');
  await page.dragAndDrop('#a', '#b', { force: true });
  assert.equal(await seen(), 'gotpointercapture:a pointerup:a lostpointercapture:a');
});

test('the client answers a file chooser', async (t) => {
  const { page, seen } = await open(t, '<input id=f type=file>', 'input change');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('#f')]);
  await chooser.setFiles(import.meta.filename);
  assert.deepEqual([await seen(), await page.evaluate(() => f.files[0].name)], ['input:f change:f', 'input.test.mjs']);
});

test('a form posts its file as multipart', async (t) => {
  const { page } = await open(t, `<form action="${browser.site.origin}/echo" method=post enctype=multipart/form-data><input type=file name=f><button>Send`);
  await page.setInputFiles('input', { name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('payload') });
  await Promise.all([page.waitForURL('**/echo'), page.click('button')]);
  assert.match(await page.textContent('body'), /multipart.form-data; boundary=.*note\.txt.*text.plain.*payload/s);
});

test('a tap fires touch events and then a click', async (t) => {
  const types = 'pointerdown touchstart pointerup touchend mousedown mouseup click';
  const { page, seen } = await open(t, '<button id=b>Go</button>', types, { hasTouch: true });
  await page.tap('#b');
  assert.equal((await seen()).replaceAll(':b', ''), types);
});
