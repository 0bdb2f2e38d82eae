import { expect } from '@playwright/test';
import { createBdd } from 'playwright-bdd';

const { Given, When, Then } = createBdd();

Given('the list of orders', ({ page }) => page.goto(process.env.APP_URL));
When('I search for {string}', ({ page }, text) => page.getByPlaceholder('Search').fill(text));
Then('I see {string}', ({ page }, text) => expect(page.getByRole('status')).toHaveText(text));
