import { expect } from '@playwright/test';

export const flows = {
  async 'validates and sends a form'(page) {
    await page.getByRole('button', { name: 'Send' }).click();
    await expect(page.getByText('Name the customer')).toBeVisible();
    await page.getByLabel('Customer').fill('Ada');
    await page.locator('.el-select').click();
    await page.keyboard.type('lo');
    await page.getByRole('option', { name: 'London' }).click();
    await page.getByRole('button', { name: 'increase number' }).click();
    await page.getByRole('button', { name: 'Send' }).click();
    await expect(page.locator('.el-message')).toHaveText('2 boxes for Ada in London');
  },
  async 'picks a date'(page) {
    await page.getByRole('combobox', { name: 'Day' }).click();
    await page.getByRole('button', { name: 'Next Month' }).click();
    await page.getByRole('dialog').getByText('18', { exact: true }).click();
    await expect(page.getByRole('combobox', { name: 'Day' })).toHaveValue('2030-06-18');
  },
  async 'drags a slider'(page) {
    await page.getByRole('slider').dragTo(page.locator('.el-slider__runway'));
    await expect(page.getByRole('slider')).toHaveAttribute('aria-valuenow', '50');
    await page.getByRole('slider').press('ArrowRight');
    await expect(page.getByRole('slider')).toHaveAttribute('aria-valuenow', '60');
  },
  async 'sorts a table and discards a row'(page) {
    await page.getByRole('tab', { name: 'Stock' }).click();
    await page.getByText('Left', { exact: true }).click();
    await expect(page.locator('.el-table__row')).toHaveText(['Rice3', 'Salt7', 'Tea12']);
    await page.getByRole('row', { name: 'Salt' }).locator('.el-checkbox').click();
    await page.getByRole('button', { name: 'Discard' }).click();
    await page.getByRole('button', { name: 'OK' }).click();
    await expect(page.locator('.el-table__row')).toHaveText(['Rice3', 'Tea12']);
  },
};
