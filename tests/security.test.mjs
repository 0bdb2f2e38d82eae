// A page that breaks its own security rules fails here as it does in Chromium.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

const hash = (text) => `sha256-${createHash('sha256').update(text).digest('base64')}`;
const mark = (name) => `(top.ran ??= []).push('${name}')`;
const reply = (fields) => `/reply?${new URLSearchParams({ 'content-type': 'text/html', ...fields })}`;
const script = (name, fields) => reply({ 'content-type': 'text/javascript', body: mark(name), ...fields });
const policy = (text) => ({ 'content-security-policy': text });

const fixture = useBrowser({ routes: {
  '/reply'(_, response, url) {
    const { body, ...headers } = Object.fromEntries(url.searchParams);
    response.writeHead(200, headers).end(body);
  },
} });

async function run(t, headers, body, options) {
  const page = await fixture.newPage(t, options);
  await page.goto(fixture.site.origin + reply({ ...headers, body }));
  return [await page.evaluate(() => (window.ran ?? []).sort()), page];
}

const SCRIPTS = `<script>${mark('inline')}</script><script nonce=n1>${mark('nonce')}</script><script>${mark('hashed')}</script>
  <script src="${script('external')}"></script><script type=module nonce=n1 src="${script('module')}"></script>
  <body onload="${mark('handler')}">`;

for (const [text, expected] of [
  ["default-src 'self'", ['external', 'module']],
  ["script-src 'unsafe-inline'", ['handler', 'hashed', 'inline', 'nonce']],
  [`script-src 'nonce-n1' '${hash(mark('hashed'))}' 'strict-dynamic' 'self'`, ['hashed', 'module', 'nonce']],
]) {
  test(`scripts obey ${text}`, async (t) => {
    assert.deepEqual((await run(t, policy(text), SCRIPTS))[0], expected);
    assert.deepEqual((await run(t, {}, `<meta http-equiv=Content-Security-Policy content="${text}">${SCRIPTS}`))[0], expected);
  });
}

test('a client can bypass the policy', async (t) => {
  assert.equal((await run(t, policy("default-src 'none'"), SCRIPTS, { bypassCSP: true }))[0].length, 6);
});

test('eval, styles and requests obey the policy', async (t) => {
  const [ran, page] = await run(t, policy("default-src 'none'; script-src 'unsafe-inline'"),
    "<style>p { display: none }</style><p>Text<script>try { eval('1') } catch (error) { ran = [error.name] }</script>");
  assert.deepEqual([ran, await page.locator('p').isVisible()], [['EvalError'], true]);
  await assert.rejects(page.evaluate(() => fetch('/reply')), /TypeError/);
});

test('scripts need the right hash and type', async (t) => {
  const [ran] = await run(t, {}, `<script src="${script('intact')}" integrity="${hash(mark('intact'))}"></script>
    <script src="${script('changed')}" integrity="${hash('')}"></script>
    <script type=module src="${script('module')}" integrity="${hash('')}"></script>
    <script src="${script('lax', { 'content-type': 'text/plain' })}"></script>
    <script src="${script('strict', { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' })}"></script>`);
  assert.deepEqual(ran, ['intact', 'lax']);
});

test('a page decides who may frame it', async (t) => {
  const frame = (name, headers) => `<iframe src="${reply({ ...headers, body: `<script>${mark(name)}</script>` })}"></iframe>`;
  const [ran] = await run(t, {}, frame('deny', { 'x-frame-options': 'DENY' }) + frame('same', { 'x-frame-options': 'SameOrigin' })
    + frame('none', policy("frame-ancestors 'none'")) + frame('self', { ...policy("frame-ancestors 'self'"), 'x-frame-options': 'DENY' }));
  assert.deepEqual(ran, ['same', 'self']);
});
