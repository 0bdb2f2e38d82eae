import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';

process.env.NEXT_TELEMETRY_DISABLED = '1';

export function build(source, output) {
  fs.cpSync(source, output, { recursive: true });
  execFileSync(fileURLToPath(new URL('../node_modules/.bin/next', import.meta.url)), ['build'], { cwd: output });
}

export async function serve(dir) {
  const app = (await import('next')).default({ dir });
  await app.prepare();
  const server = http.createServer(app.getRequestHandler());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export const flows = {
  async hydrates(page) {
    await page.getByRole('button').dblclick();
    await expect(page.getByRole('button')).toHaveText('Likes: 2');
  },
  async 'navigates without loading a document'(page) {
    await expect(page.getByRole('button')).toBeEnabled();
    await page.evaluate(() => { window.isFirstDocument = true; });
    await page.getByRole('link', { name: 'About' }).click();
    await expect(page.getByText('Made by three people')).toBeVisible();
    await expect(page).toHaveTitle('About');
    await page.goBack();
    await expect(page.getByRole('heading')).toHaveText('Home');
    expect(await page.evaluate(() => window.isFirstDocument)).toBe(true);
  },
  async 'streams a suspended part'(page) {
    await page.goto('/about');
    await expect(page.getByText('Made by three people')).toBeVisible();
    await expect(page.getByText('Loading the team')).toHaveCount(0);
  },
  async 'runs a server action'(page) {
    await expect(page.getByRole('button')).toBeEnabled();
    await page.getByRole('link', { name: 'Notes' }).click();
    await page.getByLabel('Note', { exact: true }).fill('Buy milk');
    await page.getByRole('button', { name: 'Add' }).click();
    await expect(page.getByRole('listitem')).toHaveText(['Buy milk']);
    await expect(page.getByLabel('Note', { exact: true })).toBeEmpty();
    await page.reload();
    await expect(page.getByRole('listitem')).toHaveText(['Buy milk']);
  },
};
