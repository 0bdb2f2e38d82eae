import { expect } from '@playwright/test';
import { dragSlowly } from '../actions.mjs';

export const flows = {
  async 'reorders a list'(page) {
    await dragSlowly(page, page.getByText('Wash'), page.getByText('Cook'));
    await expect(page.locator('#open li')).toHaveText(['Cook', 'Wash', 'Rest']);
    await page.mouse.up();
    await expect(page.locator('output')).toHaveText('Wash to open at 1');
  },
  async 'moves to another list'(page) {
    await dragSlowly(page, page.getByText('Cook'), page.locator('#done'));
    // Sortable ignores the pointer while it animates an earlier swap.
    await expect(async () => {
      await page.locator('#done').hover();
      expect(await page.locator('#done li').allTextContents()).toEqual(['Cook']);
    }).toPass({ timeout: 5000 });
    await page.mouse.up();
    await expect(page.locator('output')).toHaveText('Cook to done at 0');
  },
  async 'leaves a locked item'(page) {
    await page.getByText('Rest').dragTo(page.locator('#done'));
    await expect(page.locator('output')).toHaveText('Rest is locked');
    await expect(page.locator('#done li')).toHaveCount(0);
  },
};
