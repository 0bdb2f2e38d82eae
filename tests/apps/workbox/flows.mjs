import { expect } from '@playwright/test';

export const routes = { '/api/next': 'Next train at 9:40' };
export const forkedFlows = ['precaches the shell', 'keeps the answers of the API'];

const expectReady = (page) => expect(page.locator('#state')).toHaveText('Ready offline in /');
const cachedPaths = (page, kind) => page.evaluate(async (part) => {
  const cache = await caches.open((await caches.keys()).find((name) => name.includes(part)));
  return (await cache.keys()).map((request) => new URL(request.url).pathname).sort();
}, kind);

export const flows = {
  async 'precaches the shell'(page) {
    await expectReady(page);
    expect(await cachedPaths(page, 'precache')).toEqual(['/index.html', '/main.css', '/main.js']);
  },
  async 'opens any address offline'(page) {
    await expectReady(page);
    await page.context().setOffline(true);
    const response = await page.goto('/stations/7');
    expect(response.fromServiceWorker()).toBe(true);
    await expect(page.getByRole('heading')).toHaveText('Timetable');
    await expectReady(page);
  },
  async 'keeps the answers of the API'(page) {
    await expectReady(page);
    await page.getByRole('button').click();
    await expect(page.locator('output')).toHaveText('Next train at 9:40');
    await expect.poll(() => cachedPaths(page, 'api')).toEqual(['/api/next']);
  },
};
