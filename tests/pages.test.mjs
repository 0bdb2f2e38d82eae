// Runs every page under tests/pages. PAGES=text picks those whose path contains the text.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { useBrowser } from './lib/browser.mjs';

const root = fileURLToPath(new URL('pages', import.meta.url));

const routes = {
  '/harness.js': fs.readFileSync(new URL('lib/harness.js', import.meta.url)),
  // Answers with the query's `body`, `status` and `delay`. Any other parameter is a header.
  async '/reply'(_, response, url) {
    const { body = '', status = 200, delay = 0, ...headers } = Object.fromEntries(url.searchParams);
    await sleep(Number(delay));
    response.writeHead(Number(status), headers).end(body);
  },
  // Answers with the request as JSON, and with the query as headers.
  async '/echo'(request, response, url) {
    const { method, headers } = request;
    const body = (await buffer(request)).toString();
    response.writeHead(200, Object.fromEntries(url.searchParams)).end(JSON.stringify({ method, headers, body }));
  },
};

const fixture = useBrowser({ root, routes });
const isTestPage = (file) => file.endsWith('.html') && !file.includes('resources/') && file.includes(process.env.PAGES ?? '');

for (const file of fs.readdirSync(root, { recursive: true }).filter(isTestPage).sort()) {
  test(file, async (t) => {
    const page = await fixture.newPage(t);
    await page.goto(`${fixture.site.origin}/${file}`);
    const results = await page.evaluate('runTests()');
    assert.ok(results.length > 0, 'the page has no tests');
    for (const { name, failure } of results) await t.test(name, () => assert.ok(!failure, failure));
  });
}
