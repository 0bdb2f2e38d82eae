import { expect } from '@playwright/test';
import { CLIPBOARD_ACCESS } from '../actions.mjs';

export const contextOptions = CLIPBOARD_ACCESS;

async function write(page, text) {
  await page.getByRole('textbox').click();
  await page.keyboard.type(text);
  return page.getByRole('textbox');
}

export const flows = {
  async 'types with a format'(page) {
    const editor = await write(page, 'Plain and ');
    await page.keyboard.press('Control+i');
    await page.keyboard.type('slanted');
    await expect(editor.locator('em')).toHaveText('slanted');
    await expect(page.locator('output')).toHaveText('3 words');
  },
  async 'deletes a character and a word'(page) {
    const editor = await write(page, 'one two three!');
    await page.keyboard.press('Backspace');
    await expect(editor).toHaveText('one two three');
    await page.keyboard.press('Control+Backspace');
    await expect(editor).toHaveText('one two');
  },
  async 'makes a list'(page) {
    const editor = await write(page, 'Eggs');
    await page.getByRole('button', { name: 'List' }).click();
    await expect(editor).toBeFocused();
    await page.keyboard.type('\nFlour');
    await expect(editor.getByRole('listitem')).toHaveText(['Eggs', 'Flour']);
  },
  async 'cuts and pastes with the format'(page) {
    const editor = await write(page, 'Echo');
    for (const key of ['a', 'b', 'x']) await page.keyboard.press(`Control+${key}`);
    await expect(page.locator('output')).toHaveText('0 words');
    for (const key of ['Control+v', 'Enter', 'Control+v']) await page.keyboard.press(key);
    await expect(editor.locator('p strong')).toHaveText(['Echo', 'Echo']);
  },
};
