import assert from 'node:assert/strict';
import puppeteer from 'puppeteer-core';

// Each connection is a fork, whose page is already booted.
const browser = await puppeteer.connect({ browserWSEndpoint: process.env.TINE_URL, defaultViewport: null });
const [page] = await browser.pages();
await page.locator('button[aria-label="Delete 3"]').click();
assert.equal(await page.$eval('output', (output) => output.textContent), '199 orders');
await browser.disconnect();
