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

const attempt = (name, code) => `try { ${code}; ${mark(name)} } catch (error) { ${mark(`no ${name}`)} }`;
const EMPTY_WASM = 'new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])))';

test('style attributes obey the policy, and styles set by script need not', async (t) => {
  const [, page] = await run(t, policy("style-src 'none'"), `<p style="order: 1"></p><p id=scripted></p>
    <script>scripted.style.order = 2; document.body.append(scripted.cloneNode())</script>`);
  assert.deepEqual(await page.locator('p').evaluateAll((all) => all.map((p) => getComputedStyle(p).order)), ['0', '2', '2']);
});

test('WebAssembly needs its own keyword', async (t) => {
  const body = `<script>${attempt('wasm', EMPTY_WASM)}</script>`;
  assert.deepEqual((await run(t, policy("script-src 'unsafe-inline'"), body))[0], ['no wasm']);
  assert.deepEqual((await run(t, policy("script-src 'unsafe-inline' 'wasm-unsafe-eval'"), body))[0], ['wasm']);
});

test('bases, forms, sockets and javascript: URLs are refused with an event', async (t) => {
  const [, page] = await run(t, policy("default-src 'none'; script-src 'nonce-n'; base-uri 'none'; form-action 'none'"), `
    <script nonce=n>seen = []; addEventListener('securitypolicyviolation', (event) => seen.push(event.disposition))</script>
    <base href=/other/><form action=/reply></form><a href="javascript:void ${mark('link')}"></a>`);
  const url = page.url();
  await page.evaluate(() => [document.forms[0].submit(), new WebSocket(`ws://${location.host}`), document.links[0].click()].length);
  await page.waitForFunction(() => seen.length >= 4);
  assert.deepEqual(await page.evaluate(() => [document.baseURI, location.href, window.ran]), [url, url, undefined]);
});

test('frames and workers that no server sent inherit the policy', async (t) => {
  const [ran, page] = await run(t, policy("script-src 'nonce-n' blob:; connect-src 'none'"),
    `<iframe srcdoc="<script>${mark('inline')}</script><script nonce=n>${mark('nonce')}</script>"></iframe>`);
  assert.deepEqual(ran, ['nonce']);
  assert.equal(await page.evaluate(() => new Promise((resolve) => {
    const source = `fetch('${location.origin}/reply').then(() => 'fetched', (error) => error.name).then(postMessage)`;
    new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' }))).onmessage = (event) => resolve(event.data);
  })), 'TypeError');
});

test('a sandbox forbids what it does not name', async (t) => {
  const inner = `<form action=/reply></form><script>
    ${attempt('top', 'top.location = "about:blank"; if (top.location.href) throw 0')};
    top.ran.push(open() ? 'popup' : 'no popup', confirm() ? 'modal' : 'no modal');
    document.forms[0].onsubmit = () => !top.ran.push('form'); document.forms[0].requestSubmit()</script>`;
  const [ran, page] = await run(t, {}, `<iframe sandbox="allow-scripts allow-same-origin" src="${reply({ body: inner })}"></iframe>`);
  assert.deepEqual([ran, page.url().includes('/reply')], [['no modal', 'no popup', 'no top'], true]);
  assert.equal(await (await run(t, policy('sandbox allow-scripts'), ''))[1].evaluate(() => origin), 'null');
});

test('resource and embedder policies keep other origins out', async (t) => {
  const foreign = (name, value) => `<script src="${fixture.site.otherOrigin}${script(name, value && { 'cross-origin-resource-policy': value })}"></script>`;
  const body = `${foreign('silent')}${foreign('own', 'same-origin')}${foreign('open', 'cross-origin')}
    <script>ran.push(typeof SharedArrayBuffer, crossOriginIsolated)</script>`;
  assert.deepEqual((await run(t, {}, body))[0], [false, 'open', 'silent', 'undefined']);
  const isolating = { 'cross-origin-embedder-policy': 'require-corp', 'cross-origin-opener-policy': 'same-origin' };
  assert.deepEqual((await run(t, isolating, body))[0], ['function', 'open', true]);
});

test('an opener policy cuts a popup off', async (t) => {
  const [, page] = await run(t, { 'cross-origin-opener-policy': 'same-origin' }, '');
  const [popup] = await Promise.all([
    page.context().waitForEvent('page'), page.evaluate((url) => void (window.child = open(url)), fixture.site.otherOrigin + reply({ body: 'Hello' })),
  ]);
  await popup.getByText('Hello').waitFor();
  await page.waitForFunction(() => child.closed);
  assert.equal(await popup.evaluate(() => opener), null);
});

test('a page that requires Trusted Types cannot pass strings to sinks', async (t) => {
  const sinks = (html, code) => [
    attempt('markup', `document.body.appendChild(document.createElement('p')).innerHTML = ${html}`),
    attempt('handler', `document.body.setAttribute('onclick', ${code})`),
    attempt('text', `document.createElement('script').textContent = ${code}`),
    attempt('eval', `if (eval(${code}) !== 1) throw 0`),
  ].join(';');
  const outcome = async (source) => (await run(t, policy("require-trusted-types-for 'script'"), `<body><script>${source}</script>`))[0];
  const create = (name) => `const policy = trustedTypes.createPolicy('${name}', { createHTML: String, createScript: String });`;
  assert.deepEqual(await outcome(sinks("'<b>'", "'1'")), ['no eval', 'no handler', 'no markup', 'no text']);
  assert.deepEqual(await outcome(create('own') + sinks("policy.createHTML('<b>')", "policy.createScript('1')")), ['eval', 'handler', 'markup', 'text']);
  assert.deepEqual(await outcome(create('default') + sinks("'<b>'", "'1'")), ['eval', 'handler', 'markup', 'text']);
});

test('a permissions policy decides which documents may use a feature', async (t) => {
  const frame = (name, allow) => `<iframe name=${name} allow="${allow}" src="${fixture.site.otherOrigin}${reply({ body: name })}"></iframe>`;
  const body = frame('plain', '') + frame('allowed', 'geolocation; fullscreen') + frame('other', "geolocation 'self'; fullscreen 'none'");
  async function outcome(headers) {
    const [, page] = await run(t, headers, body, { permissions: ['geolocation'], geolocation: { latitude: 1, longitude: 2 } });
    const ask = () => new Promise((resolve) => navigator.geolocation.getCurrentPosition(() => resolve('yes'), () => resolve('no')))
      .then((answer) => `${answer} ${document.fullscreenEnabled}`);
    return Promise.all([page, ...['plain', 'allowed', 'other'].map((name) => page.frame(name))].map((frame) => frame.evaluate(ask)));
  }
  assert.deepEqual(await outcome({}), ['yes true', 'no false', 'yes true', 'no false']);
  assert.deepEqual(await outcome({ 'permissions-policy': 'geolocation=(), fullscreen=(self)' }), ['no true', 'no false', 'no false', 'no false']);
  assert.deepEqual(await outcome({ 'permissions-policy': `geolocation=(self "${fixture.site.otherOrigin}")` }), ['yes true', 'no false', 'yes true', 'no false']);
});
