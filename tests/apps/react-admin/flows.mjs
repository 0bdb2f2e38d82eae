import { expect } from '@playwright/test';

export async function signIn(page) {
  await page.getByLabel('Username').fill('noor');
  await page.getByLabel(/^Password/).fill('stamp');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('cell', { name: 'North depot' }).first()).toBeVisible();
}

export async function editRecord(page) {
  await page.getByRole('cell', { name: 'Parcel 103' }).click();
  await expect(page.getByRole('combobox', { name: 'Depot' })).toHaveValue('South depot');
  await page.getByRole('textbox', { name: 'Label' }).fill('Fragile 103');
  await page.getByRole('combobox', { name: 'Depot' }).click();
  await page.getByRole('option', { name: 'West depot' }).click();
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('Element updated')).toBeVisible();
  await expect(page.getByRole('row', { name: /Fragile 103/ })).toContainText('West depot');
}

/** The same two as native steps. */
export const steps = {
  signIn: [
    { fill: { label: 'Username' }, value: 'noor' },
    { fill: { label: { regex: '^Password' } }, value: 'stamp' },
    { click: { role: 'button', name: 'Sign in' } },
    { expect: { role: 'cell', name: 'North depot', nth: 0 } },
  ],
  editRecord: [
    { click: { role: 'cell', name: 'Parcel 103' } },
    { expect: { role: 'combobox', name: 'Depot' }, value: 'South depot' },
    { fill: { role: 'textbox', name: 'Label' }, value: 'Fragile 103' },
    { click: { role: 'combobox', name: 'Depot' } },
    { click: { role: 'option', name: 'West depot' } },
    { click: { role: 'button', name: 'Save' } },
    { expect: { text: 'Element updated' } },
    { expect: { role: 'row', name: { regex: 'Fragile 103' } }, contains: 'West depot' },
  ],
};

export const flows = {
  async 'edits a record'(page) {
    await signIn(page);
    await editRecord(page);
  },
  async 'filters the list'(page) {
    await signIn(page);
    await page.getByPlaceholder('Search').fill('170');
    await expect(page.getByRole('cell', { name: 'Parcel 170' })).toBeVisible();
  },
};
