import { expect } from '@playwright/test';

export const forkedFlows = ['queries an index, also after a reload', 'rolls a transaction back'];

const expectAdults = (page, names) => expect(page.getByRole('listitem')).toHaveText(names);

async function add(page, name, age) {
  await page.getByLabel('Name').fill(name);
  await page.getByLabel('Age').fill(age);
  await page.getByRole('button', { name: 'Add' }).click();
  await expect(page.getByLabel('Name')).toBeEmpty();
}

export const flows = {
  async 'queries an index, also after a reload'(page) {
    await add(page, 'Bo', '20');
    await add(page, 'Cy', '9');
    await expectAdults(page, ['Bo', 'Ada']);
    await page.reload();
    await expectAdults(page, ['Bo', 'Ada']);
  },
  async 'rolls a transaction back'(page) {
    await page.getByRole('button', { name: 'Import' }).click();
    await expect(page.getByRole('alert')).toHaveText('ConstraintError');
    await page.reload();
    await expectAdults(page, ['Ada']);
  },
  async 'updates another tab'(page) {
    const tab = await page.context().newPage();
    await tab.goto('/');
    await expectAdults(tab, ['Ada']);
    await add(page, 'Eve', '70');
    await expectAdults(tab, ['Ada', 'Eve']);
  },
};
