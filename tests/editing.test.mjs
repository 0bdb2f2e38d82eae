// The clipboard, input methods, and the keys of editors and controls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

const FORM = `<input id=a><input id=b type=password><input id=c autocomplete=off><textarea id=d></textarea>
  <select id=e><option>1<option>2</select><input id=f type=checkbox>`;
const browser = useBrowser({ routes: { '/': '<!doctype html>', '/form': FORM } });

/** Opens some markup, and gives its element `e` the focus. `after` presses keys, and evaluates something after each. */
async function open(t, markup) {
  const page = await browser.newPage(t, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.goto(browser.site.origin);
  await page.setContent(`<!doctype html>${markup}`);
  await page.focus('#e');
  async function after(keys, expression) {
    const results = [];
    for (const key of keys.split(' ')) results.push(await page.keyboard.press(key).then(() => page.evaluate(expression)));
    return results;
  }
  return { page, after };
}

test('a copy keeps its markup, unless it is pasted as text', async (t) => {
  const { page, after } = await open(t, '<div id=e contenteditable><b>ab</b> c</div><div id=target contenteditable></div>');
  await after('Shift+ArrowRight Control+c', '0');
  assert.deepEqual(await page.evaluate(async () => (await navigator.clipboard.read())[0].types), ['text/plain', 'text/html']);
  await page.focus('#target');
  assert.deepEqual(await after('Control+Shift+v Control+v', '[target.textContent, target.querySelector("b")?.textContent]'), [['a', undefined], ['aa', 'a']]);
});

test('pasted markup loses its scripts, and a picture comes as a file', async (t) => {
  const { page, after } = await open(t, '<div id=e contenteditable></div>');
  const write = (type, data) => page.evaluate(([type, data]) => navigator.clipboard.write([new ClipboardItem({ [type]: new Blob([data], { type }) })]), [type, data]);
  await write('text/html', '<i onclick="1">a</i><script>1</script><a href="javascript:1">b</a>');
  assert.deepEqual(await after('Control+v', 'e.innerHTML'), ['<i>a</i><a>b</a>']);
  await assert.rejects(write('text/unknown', ''), /NotAllowedError/);
  await page.evaluate(async () => {
    const canvas = document.createElement('canvas');
    await navigator.clipboard.write([new ClipboardItem({ 'image/png': new Promise((resolve) => canvas.toBlob(resolve)) })]);
    e.onpaste = (event) => { window.pasted = event.clipboardData.files[0].name; };
  });
  assert.deepEqual(await after('Control+v', 'pasted'), ['image.png']);
});

test('an input method replaces its text until it confirms it', async (t) => {
  const { page } = await open(t, '<input id=e value=a>');
  await page.evaluate(() => {
    window.seen = [];
    for (const type of ['compositionstart', 'compositionupdate', 'compositionend', 'input']) e.addEventListener(type, (event) => seen.push(`${type}:${event.data}`));
  });
  const session = await page.context().newCDPSession(page);
  for (const text of ['k', 'か']) await session.send('Input.imeSetComposition', { text, selectionStart: 1, selectionEnd: 1 });
  await page.keyboard.insertText('蚊');
  const updates = ['k', 'か', '蚊'].flatMap((text) => [`compositionupdate:${text}`, `input:${text}`]);
  assert.deepEqual(await page.evaluate('[e.value, ...seen]'), ['蚊a', 'compositionstart:', ...updates, 'compositionend:蚊']);
});

for (const tag of ['textarea', 'div']) {
  test(`the caret follows the wrapped lines of a ${tag}`, async (t) => {
    const style = 'font: 16px monospace; width: 110px; height: 100px; white-space: pre-wrap';
    const { after } = await open(t, `<${tag} id=e contenteditable style="${style}">aaaa bbbb cccc dddd ee\nffffffff</${tag}>`);
    const keys = 'End Home ArrowRight ArrowRight ArrowDown ArrowDown ArrowDown ArrowUp ArrowUp Home';
    assert.deepEqual(await after(keys, 'e.selectionStart ?? getSelection().focusOffset'), [10, 0, 1, 2, 12, 22, 25, 22, 12, 10]);
  });
}

test('dates and times are typed field by field', async (t) => {
  const { page, after } = await open(t, '<input id=e type=date><input id=time type=time><input id=month type=month>');
  await page.keyboard.type('0231');
  assert.deepEqual(await page.evaluate('[e.value, e.validity.badInput]'), ['', true]);
  await page.keyboard.type('2024');
  assert.deepEqual(await after('ArrowLeft ArrowUp Backspace 7', 'e.value'), ['', '2024-02-01', '', '2024-02-07']);
  assert.deepEqual(await after('Tab Tab', 'document.activeElement.id'), ['e', 'time']);
  await page.keyboard.type('0930P');
  await page.locator('#month').pressSequentially('may');
  await after('Tab 1 9 9 9', '0');
  assert.deepEqual(await page.evaluate('[time.value, month.value]'), ['21:30', '1999-05']);
});

const OPTIONS = '<option>a<option>b<option disabled>c<option>d<option>e';

test('an open select changes only when it closes', async (t) => {
  const { after } = await open(t, `<select id=e>${OPTIONS}</select>`);
  const states = await after('Space ArrowDown ArrowDown Enter Alt+ArrowDown b Tab End', 'e.value + (e.matches(":open") ? "+" : "")');
  assert.equal(states.join(), 'a+,a+,a+,d,d+,d+,b,e');
});

test('keys select several options', async (t) => {
  const { after } = await open(t, `<select id=e multiple>${OPTIONS}</select>`);
  const keys = 'ArrowDown Shift+ArrowDown Shift+ArrowDown Home Control+ArrowDown Control+Space Control+a';
  assert.equal((await after(keys, '[...e.selectedOptions].map((option) => option.value).join("")')).join(), 'a,ab,abd,a,a,ab,abde');
});

test('going back restores what was entered, and a reload does not', async (t) => {
  const page = await browser.newPage(t);
  const values = () => page.evaluate(() => [a, b, c, d, e].map((control) => control.value).concat(f.checked));
  await page.goto(`${browser.site.origin}/form`);
  for (const id of 'abcd') await page.fill(`#${id}`, id);
  await page.selectOption('#e', '2');
  await page.check('#f');
  await page.goto(browser.site.origin);
  await page.goBack();
  await page.waitForFunction('a.value');
  assert.deepEqual(await values(), ['a', '', '', 'd', '2', true]);
  await page.reload();
  assert.deepEqual(await values(), ['', '', '', '', '1', false]);
});
