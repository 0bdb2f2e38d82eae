import { expect } from '@playwright/test';

export const flows = {
  async 'validates and submits a form'(page) {
    await page.getByLabel('Email').fill('nobody');
    await page.keyboard.press('Tab');
    await expect(page.getByText('Enter a valid address')).toBeVisible();
    await expect(page.getByRole('button', { name: 'Book' })).toBeDisabled();
    await page.getByLabel('Email').fill('ada@example.test');
    await page.getByRole('combobox', { name: 'Room' }).click();
    await page.getByRole('option', { name: 'Suite' }).click();
    await page.getByLabel('Breakfast').check();
    await page.getByRole('button', { name: 'Book' }).click();
    await expect(page.getByText('Booked a suite for ada@example.test with breakfast')).toBeVisible();
    await page.getByRole('button', { name: 'Dismiss' }).click();
    await expect(page.getByText('Booked a suite')).toBeHidden();
  },
  async 'picks a date'(page) {
    await page.getByRole('button', { name: 'Open calendar' }).click();
    await page.getByRole('button', { name: 'Next month' }).click();
    await page.getByRole('button', { name: 'June 18, 2030' }).click();
    await expect(page.getByRole('textbox', { name: 'Arrival' })).toHaveValue('6/18/2030');
    await expect(page.getByRole('dialog')).toBeHidden();
  },
  async 'routes to a table, sorts and pages it'(page) {
    await page.getByRole('link', { name: 'Guests' }).click();
    await expect(page).toHaveTitle('Guests');
    await page.getByRole('button', { name: 'Name' }).click();
    await expect(page.locator('td.mat-column-name')).toHaveText(['Ada', 'Bo', 'Karl']);
    await page.getByRole('button', { name: 'Next page' }).click();
    await expect(page.locator('td.mat-column-name')).toHaveText(['Mira', 'Zoe']);
    await page.goBack();
    await expect(page.getByRole('heading')).toHaveText('Booking');
  },
  async 'confirms in a dialog that traps the focus'(page) {
    await page.getByRole('link', { name: 'Guests' }).click();
    await page.getByRole('row', { name: 'Ada' }).getByRole('button').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    const dialog = page.getByRole('dialog');
    await expect(dialog.getByRole('button', { name: 'Keep' })).toBeFocused();
    await page.keyboard.press('Shift+Tab');
    await expect(dialog.getByRole('button', { name: 'Remove' })).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { name: 'Guests (4)' })).toBeVisible();
  },
};
