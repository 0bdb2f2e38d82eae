// Runs in each supported version's own runner. A test must end as its title says.
const { test, expect } = require(`${process.env.CLIENT}/test`);

test.use({ trace: 'on', viewport: { width: 320, height: 200 } });
test.beforeEach(({ page }) => page.goto(process.env.SITE));
const soon = { timeout: 300 };

test('passed: assertions that hold', async ({ page }) => {
  await page.getByRole('button').click();
  await expect(page.getByRole('heading')).toHaveText('Clicked');
  await expect(page.getByRole('dialog')).not.toBeVisible();
  await expect(page.locator('body')).toMatchAriaSnapshot('- heading "Clicked"');
  await expect(await page.request.get(process.env.SITE)).toBeOK();
});
test('failed: Received: "Hello"', ({ page }) => expect(page.getByRole('heading')).toHaveText('Bye', soon));
test('failed: Received: visible', ({ page }) => expect(page.getByRole('heading')).not.toBeVisible(soon));
test('failed: element(s) not found', ({ page }) => expect(page.getByRole('dialog')).toBeVisible(soon));
test('failed: heading "Hello" [level=1]', ({ page }) => expect(page.locator('body')).toMatchAriaSnapshot('- heading "Bye"', soon));

async function saveBaseline(page) {
  const path = test.info().snapshotPath('page.png');
  await page.screenshot({ path });
}
test('passed: the same picture', async ({ page }) => {
  await saveBaseline(page);
  await expect(page).toHaveScreenshot('page.png');
});
test('failed: of all image pixels) are different', async ({ page }) => {
  await saveBaseline(page);
  await page.getByRole('button').click();
  await expect(page).toHaveScreenshot('page.png');
});

test('passed: a HAR file', async ({ browser }) => {
  const path = test.info().outputPath('site.har');
  const context = await browser.newContext({ recordHar: { path } });
  await (await context.newPage()).goto(process.env.SITE);
  await context.close();
  expect(JSON.parse(require('node:fs').readFileSync(path, 'utf8')).log.entries[0].response.content.text).toContain('Hello');
});
