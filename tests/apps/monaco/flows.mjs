import { expect } from '@playwright/test';

export const forkedFlows = ['validates in a worker', 'completes from the schema'];

const expectText = (page) => expect.poll(() => page.evaluate(() => window.editor.getValue()));

async function clickLineEnd(page, text) {
  await page.locator('.view-line', { hasText: text }).click();
  await page.keyboard.press('End');
}

export const flows = {
  async 'types and undoes'(page) {
    await clickLineEnd(page, 'retries');
    await page.keyboard.type('50');
    await expect(page.locator('.view-lines')).toContainText('"retries": 250');
    await page.keyboard.press('Control+z');
    await expectText(page).toContain('"retries": 2\n');
  },
  async 'validates in a worker'(page) {
    await clickLineEnd(page, 'retries');
    await page.keyboard.press('Backspace');
    await page.keyboard.type('true');
    await expect(page.locator('output')).toHaveText('Incorrect type. Expected "number".', { timeout: 15_000 });
    await expect(page.locator('.squiggly-warning')).toBeVisible();
  },
  async 'completes from the schema'(page) {
    await clickLineEnd(page, 'retries');
    await page.keyboard.type(',\n');
    await page.keyboard.press('Control+Space');
    await page.locator('.suggest-widget').getByText('reporter').click();
    await expectText(page).toContain('"reporter": ');
  },
  async 'replaces through the find widget'(page) {
    await clickLineEnd(page, 'retries');
    await page.keyboard.press('Control+h');
    await page.getByRole('textbox', { name: 'Find' }).fill('shop');
    await expect(page.locator('.matchesCount')).toContainText('of 1');
    await page.getByRole('textbox', { name: 'Replace' }).fill('store');
    await page.getByRole('button', { name: 'Replace All' }).click();
    await expectText(page).toContain('"name": "store"');
  },
};
