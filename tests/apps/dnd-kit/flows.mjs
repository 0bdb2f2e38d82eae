import { expect } from '@playwright/test';
import { dragSlowly } from '../actions.mjs';

const card = (page, name) => page.getByRole('button', { name });
const expectOver = (page, name) => expect(page.getByRole('status')).toContainText(`over droppable area ${name}`);

export const flows = {
  async 'reorders by mouse'(page) {
    await dragSlowly(page, card(page, 'Plan'), card(page, 'Test'));
    await expectOver(page, 'Test');
    await page.mouse.up();
    await expect(page.locator('.card')).toHaveText(['Build', 'Test', 'Plan', 'Ship']);
  },
  async 'reorders by keyboard'(page) {
    // The sensor starts to listen for keys in a timer.
    await card(page, 'Ship').press('Space', { delay: 100 });
    await expectOver(page, 'Ship');
    await page.keyboard.press('ArrowUp');
    await expectOver(page, 'Test');
    await page.keyboard.press('Space');
    await expect(page.locator('.card')).toHaveText(['Plan', 'Build', 'Ship', 'Test']);
  },
  async 'cancels with Escape'(page) {
    await dragSlowly(page, card(page, 'Plan'), card(page, 'Ship'));
    await expectOver(page, 'Ship');
    await page.keyboard.press('Escape');
    await expect(page.getByRole('status')).toContainText('Dragging was cancelled');
    await expect(page.locator('.card')).toHaveText(['Plan', 'Build', 'Test', 'Ship']);
  },
};
