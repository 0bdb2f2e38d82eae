import { expect, test } from '@playwright/test';

const clip = { x: 0, y: 0, width: 320, height: 200 };

test.beforeEach(({ page }) => page.goto('/'));

test('adds a note', async ({ page }) => {
  await expect(page.getByRole('listitem')).toHaveCount(1);
  await page.getByLabel('Note').fill('Call home');
  await page.getByRole('button', { name: 'Add' }).click();
  await expect(page.getByRole('listitem')).toHaveText(['Buy milk', 'Call home']);
});

test('asks the API as the same user', async ({ page }) => {
  expect(await (await page.request.get('/api/notes')).json()).toEqual(['Buy milk']);
});

test('shows a changed response', async ({ page }) => {
  await page.route('**/api/notes', async (route) => route.fulfill({ json: [...await (await route.fetch()).json(), 'Added'] }));
  await page.reload();
  await expect(page.getByRole('list')).toMatchAriaSnapshot('- list:\n  - listitem: Buy milk\n  - listitem: Added');
});

test('looks as before', { tag: '@visual' }, async ({ page }) => {
  await page.getByText('Buy milk').waitFor();
  await expect(page).toHaveScreenshot('notes.png', { clip });
});

test('passes on its retry', async ({ page }) => {
  await expect(page).toHaveTitle(test.info().retry ? 'Notes' : 'Not yet');
});

test.describe('broken', () => {
  test('wrong text', async ({ page }) => {
    await page.getByText('Buy milk').waitFor();
    await page.getByLabel('Note').fill('Call home');
    await page.getByRole('button', { name: 'Add' }).click();
    await expect(page.getByRole('listitem').last()).toHaveText('Call work');
  });
  test('missing element', ({ page }) => expect(page.getByRole('alert')).toBeVisible());
  test('two elements', ({ page }) => page.getByRole('button').click());
  test('covered button', async ({ page }) => {
    await page.getByRole('button', { name: 'Lock' }).click();
    await page.getByRole('button', { name: 'Add' }).click({ timeout: 1000 });
  });
  test('other picture', async ({ page }) => {
    await page.getByText('Buy milk').waitFor();
    await page.getByRole('button', { name: 'Lock' }).click();
    await expect(page).toHaveScreenshot('notes.png', { clip, threshold: 0.1, timeout: 10_000 });
  });
});
