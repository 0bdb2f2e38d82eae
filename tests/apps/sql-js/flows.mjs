import { expect } from '@playwright/test';

export const copies = ['sql.js/dist/sql-wasm-browser.wasm'];
export const forkedFlows = ['runs a query', 'reports a bad query'];

async function run(page, sql) {
  await expect(page.getByRole('cell')).toHaveCount(3);
  await page.getByLabel('Query').fill(sql);
  await page.getByRole('button', { name: 'Run' }).click();
}

export const flows = {
  async 'runs a query'(page) {
    await run(page, 'with recursive n(i) as (select 1 union all select i + 1 from n where i < 50000) select sum(i), count(*) from n');
    await expect(page.getByRole('cell')).toHaveText(['1250025000 50000']);
  },
  async 'reports a bad query'(page) {
    await run(page, 'select * from towns');
    await expect(page.getByRole('alert')).toHaveText('no such table: towns');
  },
  async 'saves a database and opens it again'(page) {
    await run(page, 'delete from cities where people < 500');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Save' }).click()]);
    await page.reload();
    await expect(page.getByRole('cell')).toHaveCount(3);
    await page.getByLabel('Open').setInputFiles(await download.path());
    await expect(page.getByRole('cell')).toHaveText(['Oslo']);
  },
};
