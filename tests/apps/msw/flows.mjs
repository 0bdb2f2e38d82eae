import { expect } from '@playwright/test';

export const copies = ['msw/lib/mockServiceWorker.js'];
export const routes = { '/api/version': 'Version 7' };
export const forkedFlows = ['reads and writes mocked data', 'overrides a handler', 'lets other requests through'];

const expectBooks = (page, titles) => expect(page.getByRole('listitem')).toHaveText(titles);

export const flows = {
  async 'reads and writes mocked data'(page) {
    await expectBooks(page, ['Emma']);
    await page.getByLabel('Title').fill('Dune');
    const [response] = await Promise.all([page.waitForResponse('**/api/books'), page.keyboard.press('Enter')]);
    expect([response.status(), response.fromServiceWorker()]).toEqual([201, true]);
    await expectBooks(page, ['Emma', 'Dune']);
  },
  async 'overrides a handler'(page) {
    await expectBooks(page, ['Emma']);
    await page.getByRole('button', { name: 'Break the server' }).click();
    await expect(page.locator('output')).toHaveText('Failed with 503');
  },
  async 'lets other requests through'(page) {
    await expectBooks(page, ['Emma']);
    await page.getByRole('button', { name: 'Version' }).click();
    await expect(page.locator('output')).toHaveText('Version 7');
  },
  async 'mocks after a reload and in a second tab'(page) {
    await expectBooks(page, ['Emma']);
    await page.reload();
    await expectBooks(page, ['Emma']);
    const tab = await page.context().newPage();
    await tab.goto('/');
    await expectBooks(tab, ['Emma']);
  },
};
