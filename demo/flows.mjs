// The demo's tests, which the benchmarks run too. Each starts from all 200 orders, whatever the others did.
import { expect } from '@playwright/test';

export const ready = (page) => expect(page.getByRole('status')).toHaveText('200 orders');

export const flows = {
  async 'deletes an order'(page) {
    await page.getByRole('button', { name: 'Delete 3', exact: true }).click();
    await expect(page.getByRole('status')).toHaveText('199 orders');
  },

  async 'searches by customer'(page) {
    await page.getByPlaceholder('Search').fill('flor');
    await expect(page.getByRole('status')).toHaveText('40 orders');
  },

  async 'edits an order'(page) {
    await page.getByRole('button', { name: 'Edit 48' }).click();
    await page.getByLabel('Customer').clear();
    await page.getByRole('button', { name: 'Save' }).click();
    await expect(page.getByRole('alert')).toHaveText('A customer is required');
    await page.getByLabel('Customer').fill('Observatory');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('row', { name: /Observatory/ })).toContainText('48');
  },
};
