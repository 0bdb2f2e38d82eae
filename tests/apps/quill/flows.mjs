import { expect } from '@playwright/test';
import { CLIPBOARD_ACCESS, pasteHtml } from '../actions.mjs';

export const contextOptions = CLIPBOARD_ACCESS;

const operations = (page) => page.evaluate(() => window.quill.getContents().ops);

export const flows = {
  async 'formats from the toolbar'(page) {
    await page.locator('.ql-editor').fill('Title');
    await page.getByRole('button', { name: 'Normal' }).click();
    await page.locator('.ql-picker-item[data-value="1"]').click();
    await expect(page.locator('.ql-editor h1')).toHaveText('Title');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'bold' }).click();
    await page.keyboard.type('Loud');
    await expect(page.locator('.ql-editor p strong')).toHaveText('Loud');
  },
  async 'adds a link through the tooltip'(page) {
    await page.locator('.ql-editor').pressSequentially('See docs');
    await page.keyboard.press('Control+Shift+ArrowLeft');
    await page.getByRole('button', { name: 'link' }).click();
    await page.locator('.ql-tooltip input').fill('https://example.test/');
    await page.keyboard.press('Enter');
    await expect(page.locator('.ql-editor').getByRole('link', { name: 'docs' })).toHaveAttribute('href', 'https://example.test/');
  },
  async 'pastes HTML'(page) {
    await page.locator('.ql-editor').click();
    await pasteHtml(page, '<b>Rich</b> text');
    await expect.poll(() => operations(page)).toEqual([{ insert: 'Rich', attributes: { bold: true } }, { insert: ' text\n' }]);
  },
  async 'goes to the start of a wrapped line'(page) {
    const [first, second] = ['a'.repeat(25), 'b'.repeat(25)];
    await page.locator('.ql-editor').fill(`${first} ${second}`);
    await page.keyboard.press('Home');
    await page.keyboard.type('>');
    await expect(page.locator('.ql-editor')).toHaveText(`${first} >${second}`);
  },
};
