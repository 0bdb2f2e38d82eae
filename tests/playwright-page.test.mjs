// Selectors, the mouse and call logs over Playwright's own protocol.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useRelay } from './lib/playwright.mjs';

async function usePage(t, html) {
  const page = await (await useRelay(t, { '/': html })).newPage();
  await page.goto('/');
  return page;
}

test(':scope counts inside :is(), and text:light stays out of shadow trees', async (t) => {
  const page = await usePage(t, '<p id=a>light</p><div><template shadowrootmode=open><p>dark</p></template></div>');
  const counts = {
    'p:has(:is(:scope, #a))': 2, 'p:has(:is(#a))': 0, 'p:has(:is(:scope#a))': 1,
    'text=dark': 1, 'text:light=dark': 0, 'text:light=light': 1, 'text:light="light"': 1, 'xpath:light=//p': 1,
  };
  for (const [selector, count] of Object.entries(counts)) assert.equal(await page.locator(selector).count(), count, selector);
});

test('a sibling combinator gets through a long list', async (t) => {
  const page = await usePage(t, `${'<i></i>'.repeat(20_000)}<b></b><i></i><i></i>`);
  assert.equal(await page.locator('b ~ i:light(i)').count(), 2);
});

test('dragging out of a text area selects to its end', async (t) => {
  const page = await usePage(t, '<textarea>one\ntwo</textarea>');
  const { x, y } = await page.locator('textarea').boundingBox();
  await page.mouse.move(x + 2, y + 4);
  await page.mouse.down();
  await page.mouse.move(400, 400);
  await page.mouse.up();
  assert.deepEqual(await page.locator('textarea').evaluate((field) => [field.selectionStart, field.selectionEnd]), [0, 7]);
});

test("an action's log gives its waits", async (t) => {
  const page = await usePage(t, '<button disabled>Save</button>');
  await assert.rejects(page.click('button', { timeout: 2000 }), /not enabled.*retrying click action.*waiting 20ms.*2 × waiting for element.*waiting 100ms.*waiting 500ms/s);
});

test('a pattern that is too large is refused', async (t) => {
  const page = await usePage(t, '<p>a</p>');
  const nested = (depth) => page.locator(`text=/${'(?:'.repeat(depth)}a${')'.repeat(depth)}/`).count();
  assert.equal(await nested(250), 1);
  assert.equal(await page.locator(`text=/${'b|'.repeat(1000)}a/`).count(), 1);
  await assert.rejects(nested(50_000), /at most 1000 groups/);
  await assert.rejects(page.locator(`text=/${'b|'.repeat(50_000)}a/`).count(), /at most 1000 groups/);
  assert.equal(await page.textContent('p'), 'a');
});
