import { text } from 'node:stream/consumers';
import { expect } from '@playwright/test';

const cell = (page, row, column) => page.locator(`[row-index="${row}"] [col-id="${column}"]`);

export const flows = {
  async 'sorts and filters'(page) {
    await page.getByText('Price').click();
    await expect(cell(page, 1, 'price')).toHaveText(['1']);
    await page.getByLabel('Part Filter Input').fill('Part 4999');
    await expect(cell(page, 0, 'part')).toHaveText(['Part 4999']);
    await expect(cell(page, 1, 'part')).toHaveCount(0);
  },
  async 'edits a cell by keyboard'(page) {
    await cell(page, 0, 'part').click();
    for (const key of ['ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
    await expect(cell(page, 1, 'maker').getByRole('textbox')).toBeFocused();
    await page.keyboard.type('Delta');
    await page.keyboard.press('Enter');
    await expect(cell(page, 1, 'maker')).toHaveText('Delta');
  },
  async 'renders only the rows in view'(page) {
    await cell(page, 3, 'part').hover();
    await page.mouse.wheel(0, 4200);
    await expect(cell(page, 103, 'part')).toBeInViewport();
    await expect(cell(page, 3, 'part')).toHaveCount(0);
  },
  async 'resizes a column'(page) {
    const header = page.getByRole('columnheader', { name: 'Maker' });
    const { x, y, width } = await header.boundingBox();
    await page.mouse.move(x + width - 2, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width + 78, y + 20, { steps: 4 });
    await page.mouse.up();
    await expect(header).toHaveCSS('width', `${width + 80}px`);
  },
  async 'exports the selected rows'(page) {
    await page.locator('[row-index="1"]').getByRole('checkbox').click();
    await page.locator('[row-index="2"]').getByRole('checkbox').click();
    await expect(page.locator('output')).toHaveText('2 selected');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Export' }).click()]);
    expect(download.suggestedFilename()).toBe('parts.csv');
    expect(await text(await download.createReadStream())).toContain('"Part 2","Crane","74"');
  },
};
