import { expect } from '@playwright/test';

const months = (page) => page.locator('.recharts-xAxis-tick-labels text');

export const flows = {
  async 'shows a tooltip over a bar'(page) {
    await page.locator('.recharts-bar-rectangle path').nth(2).hover({ position: { x: 10, y: 10 } });
    await expect(page.locator('.recharts-tooltip-wrapper').first()).toHaveText(/March.*costs : 110.*sales : 180/);
  },
  async 'hides a series from the legend'(page) {
    await expect(page.locator('.recharts-line-curve')).toBeVisible();
    await page.getByText('costs').click();
    await expect(page.locator('.recharts-line-curve')).toHaveCount(0);
  },
  async 'drops labels that no longer fit'(page) {
    await expect(months(page)).toHaveCount(6);
    await page.setViewportSize({ width: 300, height: 600 });
    await expect(months(page)).not.toHaveCount(6);
    await expect(months(page).last()).toHaveText('June');
  },
  async 'narrows the range with the brush'(page) {
    await page.locator('.recharts-brush-traveller').first().dragTo(page.locator('.recharts-brush-slide'));
    await expect(months(page)).toHaveText(['March', 'April', 'May', 'June']);
  },
  async 'hits a slice by its shape'(page) {
    await expect(page.locator('.recharts-pie-sector')).toHaveCount(3);
    await page.locator('.recharts-wrapper').last().click({ position: { x: 60, y: 80 } });
    await expect(page.locator('output')).toHaveText('February');
  },
};
