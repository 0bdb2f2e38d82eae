import { expect } from '@playwright/test';
import { CLIPBOARD_ACCESS, pasteHtml } from '../actions.mjs';

export const contextOptions = CLIPBOARD_ACCESS;

async function clickAtEnd(page) {
  await page.locator('.tiptap p').click();
  return page.locator('.tiptap');
}

export const flows = {
  async 'turns Markdown into blocks while typing'(page) {
    const editor = await clickAtEnd(page);
    await page.keyboard.type('\n## Plan\n- one\ntwo **now** ');
    await expect(editor.getByRole('heading', { level: 2 })).toHaveText('Plan');
    await expect(editor.getByRole('listitem')).toHaveText(['one', 'two now']);
    await expect(editor.locator('strong')).toHaveText('now');
  },
  async 'formats a word and undoes it'(page) {
    await page.getByText('Hello world').dblclick({ position: { x: 10, y: 8 } });
    await page.getByRole('button', { name: 'Bold' }).click();
    await expect(page.locator('.tiptap strong')).toHaveText('Hello');
    await expect(page.locator('.tiptap')).toBeFocused();
    await page.keyboard.press('Control+z');
    await expect(page.locator('.tiptap strong')).toHaveCount(0);
  },
  async 'splits and joins paragraphs'(page) {
    const editor = await clickAtEnd(page);
    await page.keyboard.type('\nab');
    await expect(editor.locator('p')).toHaveText(['Hello world', 'ab']);
    for (let i = 0; i < 4; i++) await page.keyboard.press('Backspace');
    await expect(editor.locator('p')).toHaveText(['Hello worl']);
  },
  async 'pastes HTML'(page) {
    const editor = await clickAtEnd(page);
    await pasteHtml(page, '<p>!</p><ol><li><em>First</em></li><li>Second</li></ol>');
    await expect(editor.locator('ol li')).toHaveText(['First', 'Second']);
    await expect(editor.locator('em')).toHaveText('First');
  },
  async 'takes composed text'(page) {
    const editor = await clickAtEnd(page);
    const session = await page.context().newCDPSession(page);
    await session.send('Input.imeSetComposition', { text: 'にほ', selectionStart: 2, selectionEnd: 2 });
    await expect(editor).toHaveText('Hello worldにほ');
    await page.keyboard.insertText('日本');
    await expect(editor).toHaveText('Hello world日本');
  },
};
