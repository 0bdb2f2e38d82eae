// What a click reaches and what it sets off, where Chromium goes beyond the standards or a page has made a mistake.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import { useBrowser } from './lib/browser.mjs';

const html = (_, response, url) => response.setHeader('content-type', 'text/html').end(`<!doctype html>
  <script>heard = []</script>${url.searchParams.get('body') ?? ''}`);
const fixture = useBrowser({ routes: { '/': html, '/next': html } });

async function open(t, body) {
  const page = await fixture.newPage(t);
  await page.goto(`${fixture.site.origin}/?${new URLSearchParams({ body })}`);
  return page;
}

for (const [body, path] of [
  ['<a href=/next><button id=target>Go</button></a>', '/next'],
  ['<a href=/next><input id=target type=button></a>', '/next'],
  ['<a href=/next><label id=target>Go</label></a>', '/next'],
  ['<form action=/next><button><label id=target>Go</label></button></form>', '/next'],
  ['<form><a href=/next><button id=target type=button>Go</button></a></form>', '/next'],
  ['<form onsubmit="return false"><a href=/next><button id=target>Go</button></a></form>', '/'],
]) {
  test(`a click in ${body} ends at ${path}`, async (t) => {
    const page = await open(t, body);
    await page.click('#target');
    assert.equal(new URL(page.url()).pathname, path);
  });
}

test('a link to # can go back in its handler', async (t) => {
  const page = await open(t, '');
  await page.goto(`${fixture.site.origin}/next?${new URLSearchParams({ body: '<a href=# onclick="history.back()">Back</a>' })}`);
  await page.click('a');
  await expect(page).toHaveURL(({ pathname }) => pathname === '/');
});

for (const [style, isCovered] of [
  ['animation: fade 1ms forwards', true],
  ['animation: fade 1ms', false],
  ['animation: tint 1ms forwards', false],
  ['view-transition-name: card', true],
  ['content-visibility: auto', true],
]) {
  test(`${style} ${isCovered ? 'keeps' : 'does not keep'} a raised button under a backdrop`, async (t) => {
    const page = await open(t, `<style>@keyframes fade { from { opacity: 0 } } @keyframes tint { from { color: red } }</style>
      <div style="${style}"><button style="position: relative; z-index: 9">Go</button></div>
      <aside style="position: absolute; inset: 0; z-index: 1"></aside>`);
    const hit = () => page.evaluate(() => document.elementFromPoint(15, 15).localName);
    await page.waitForFunction(() => document.getAnimations().every(({ playState }) => playState === 'finished'));
    assert.equal(await hit(), isCovered ? 'aside' : 'button');
    await page.locator('div').evaluate((card) => card.removeAttribute('style'));
    assert.equal(await hit(), 'button');
  });
}

test('an element that moves in the tree while it is pressed gets no click', async (t) => {
  const page = await open(t, '<div onmousedown="this.append(event.target)" onclick="heard.push(1)"><b>Card</b></div>');
  await page.click('b');
  assert.deepEqual(await page.evaluate('heard'), []);
});

test('text that a focus listener selects stays selected', async (t) => {
  const page = await open(t, '<input onfocus="this.select()" value=old><input value=plain>');
  for (const [index, typed, value] of [[0, 'new', 'new'], [1, '!', 'plain!'], [0, 'newer', 'newer']]) {
    await page.locator('input').nth(index).click();
    await page.keyboard.type(typed);
    assert.equal(await page.locator('input').nth(index).inputValue(), value);
  }
});

test('a scroller is a tab stop unless it has one inside', async (t) => {
  const scroller = (id, content) => `<div id=${id} style="overflow: auto; height: 30px">${content}</div>`;
  const page = await open(t, scroller('short', '') + scroller('text', '<p style="height: 99px"></p>')
    + scroller('form', '<p style="height: 99px"></p><input id=field>'));
  for (const id of ['text', 'field']) {
    await page.keyboard.press('Tab');
    assert.equal(await page.evaluate('document.activeElement.id'), id);
  }
});

test('choosing the same file again is no change', async (t) => {
  const page = await open(t, '<input type=file onchange="heard.push(event.type)" oncancel="heard.push(event.type)">');
  for (let count = 0; count < 2; count++) await page.setInputFiles('input', fileURLToPath(import.meta.url));
  assert.deepEqual(await page.evaluate('heard'), ['change', 'cancel']);
});

test('pasted and dropped data cannot be read after its event', async (t) => {
  const read = (member) => `const read = () => heard.push(event.${member}.getData('text')); read(); setTimeout(read)`;
  const page = await open(t, `<input value=pasted onpaste="${read('clipboardData')}">
    <p draggable=true ondragstart="event.dataTransfer.setData('text', 'dropped')">Card</p>
    <div ondragover="return false" ondrop="${read('dataTransfer')}; return false">Lane</div>`);
  for (const key of ['a', 'c', 'v']) await page.press('input', `Control+${key}`);
  await expect.poll(() => page.evaluate('heard')).toEqual(['pasted', '']);
  await page.dragAndDrop('p', 'div');
  await expect.poll(() => page.evaluate('heard')).toEqual(['pasted', '', 'dropped', '']);
});

test('a page that is being left cannot wait for a request', async (t) => {
  const page = await open(t, `<a href=/next>Go</a><script>onpagehide = () => {
    const request = new XMLHttpRequest();
    request.open('GET', '/', false);
    try { request.send(); } catch ({ name }) { sessionStorage.error = name; }
  }</script>`);
  await page.click('a');
  await expect.poll(() => page.evaluate('sessionStorage.error')).toBe('NetworkError');
});
