// When a document asks for its scripts and style sheets, and how often.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { useRelay } from './lib/playwright.mjs';

/** Serves `markup`. The answer to `/first.js` waits for `release`, and any other script logs its own name. */
async function open(t, markup) {
  const [seen, held] = [[], []];
  const send = (request, response, url) => {
    seen.push(request.url);
    const isStyle = url.pathname.endsWith('.css');
    response.writeHead(200, { 'content-type': isStyle ? 'text/css' : 'text/javascript', 'cache-control': 'no-store' });
    response.end(isStyle ? 'p { color: green }' : `(globalThis.ran ??= []).push(${JSON.stringify(request.url)})`);
  };
  const routes = { '/': markup, '/a.js': send, '/sub/a.js': send, '/a.css': send, '/first.js': (...exchange) => held.push(() => send(...exchange)) };
  const page = await (await useRelay(t, routes, ['--no-adopt'])).newPage();
  const loading = page.goto('/');
  async function release() {
    await expect.poll(() => held.length).toBe(1);
    held[0]();
    await loading;
    return page.evaluate('globalThis.ran');
  }
  return { page, seen, release };
}

test('what lies behind a blocking script is fetched meanwhile, once, and runs in order', async (t) => {
  const { page, seen, release } = await open(t, `<!doctype html><script src=/first.js></script><link rel=stylesheet href=/a.css>
    <script type=module src=/a.js?module></script><script src=/a.js?classic></script><p>text`);
  await expect.poll(() => seen.toSorted()).toEqual(['/a.css', '/a.js?classic', '/a.js?module']);
  assert.deepEqual(await release(), ['/first.js', '/a.js?classic', '/a.js?module']);
  await expect(page.locator('p')).toHaveCSS('color', 'rgb(0, 128, 0)');
  assert.equal(seen.length, 4);
});

test('nothing is fetched for markup that loads nothing', async (t) => {
  const { seen, release } = await open(t, `<!doctype html><script src=/first.js></script>
    <!-- <script src=/a.js?comment></script> --><template><script src=/a.js?template></script></template>
    <noscript><link rel=stylesheet href=/a.css></noscript><textarea><script src=/a.js?text></script></textarea>
    <script>'<script src=/a.js?string>'</script><script nomodule src=/a.js?legacy></script><script type=text/x src=/a.js?data></script>
    <svg><title/><script src=/a.js?svg /></svg><link rel=stylesheet disabled href=/a.css?off><script src=/a.js></script>`);
  await expect.poll(() => seen).toEqual(['/a.js']);
  await release();
  assert.deepEqual(seen, ['/a.js', '/first.js']);
});

const LATE_RULES = {
  'base': ['<base href=/sub/>', ['/first.js', '/sub/a.js']],
  'policy': [`<meta http-equiv=Content-Security-Policy content="script-src 'none'">`, ['/first.js']],
};
for (const [name, [element, wanted]] of Object.entries(LATE_RULES)) {
  test(`a ${name} behind a blocking script applies to what follows it`, async (t) => {
    const { seen, release } = await open(t, `<!doctype html><script src=/first.js></script>${element}<script src=a.js></script>`);
    assert.deepEqual(await release(), wanted);
    assert.deepEqual(seen, wanted);
  });
}

test('a preloaded response goes to the element that needs it', async (t) => {
  const { seen, release } = await open(t, `<!doctype html><link rel=modulepreload href=/a.js?module><link rel=preload as=script href=/a.js>
    <script src=/first.js></script><script>import('/a.js?module'); document.write('<script src=/a.js><\\/script>')</script>
    <script type=module>import '/a.js?module'</script>`);
  assert.deepEqual((await release()).toSorted(), ['/a.js', '/a.js?module', '/first.js']);
  assert.equal(seen.length, 3);
});

test("a preload's nonce does not let another script run", async (t) => {
  const { release } = await open(t, `<!doctype html><meta http-equiv=content-security-policy content="script-src 'nonce-yes'">
    <link rel=preload as=script nonce=yes href=/a.js><script nonce=yes src=/first.js></script><script src=/a.js></script>`);
  assert.deepEqual(await release(), ['/first.js']);
});

test('a wait that begins along with a load hears of its resources', async (t) => {
  const relay = await useRelay(t, { '/': '<!doctype html><script src=/a.js></script>', '/a.js': 'void 0' });
  for (let round = 0; round < 8; round++) {
    const page = await relay.newPage();
    await Promise.all([page.goto('/'), page.waitForResponse('**/a.js')]);
    const [, request] = await Promise.all([page.reload(), page.waitForEvent('requestfinished', (own) => own.resourceType() === 'script')]);
    assert.equal((await request.response()).status(), 200);
    await page.close();
  }
});
