// Seeded, damaged inputs for a daemon that the caller has started. Each must be answered, and crash nothing.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { buffer } from 'node:stream/consumers';
import WebSocket from 'ws';
import { connectToPage } from './cdp.mjs';

/** <https://en.wikipedia.org/wiki/Lehmer_random_number_generator>. Gives whole numbers below a limit. */
export function seeded(seed) {
  let state = seed;
  return (limit) => (state = state * 48271 % 2147483647) % limit;
}

const SPLINTERS = ['\0', '\r\n', '"', "'", '\\', '{', '}', '[', ']', '(', ')', ':', '=', '>>', '/', ',', '-1', '1e999', '%', '\u00ff', '\u{1f600}', ' ', 'null'];

/** Cuts, inserts and repeats, at one to three places. */
function damage(random, text) {
  for (let count = 1 + random(3); count > 0; count--) {
    const start = random(text.length + 1);
    const end = start + random(8);
    const middle = ['', SPLINTERS[random(SPLINTERS.length)], text.slice(start, end).repeat(2 + random(300))][random(3)];
    text = text.slice(0, start) + middle + text.slice(end);
  }
  return text.toWellFormed();
}

const pick = (random, items) => items[random(items.length)];

const UPGRADE = 'GET /?profile=default HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n'
  + 'Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n';

const SELECTORS = [
  'ul > li:has-text("Tea"):nth-child(2n + 1):not(.a, [b="c" i]) >> nth=0', 'role=button[name=/sa(v|f)e/i][pressed=false]', 'xpath=//a[@href and (position() < 3)]',
  'internal:has="text=\\"a\\"" >> visible=true', 'button:near(:text("x"), 20), :nth-match(:is(a, b), 2)',
];

const RECIPE = { url: 'about:blank', viewport: { width: 9, height: 9 }, locale: 'de', headers: { a: 'b' }, mocks: [{ url: '/{a,b}/**', status: 404 }], setup: [{ read: { css: 'a > b' }, what: 'count' }] };

const CONFIG = `[profiles.a]\nurl = "about:blank"\nviewport = { width = 9, height = 9 }\ntimezone = "Asia/Tokyo"\n[profiles.b]\nbase = "a"
setup = [{ fill = { role = "textbox", name = { regex = "a(b|c)" } }, value = { env = "HOME" } }, { click = "a:has(> b) >> nth=1" }]\n`;

function dial(tine) {
  return net.connect({ port: new URL(tine.endpoint).port, host: '127.0.0.1' });
}

/** Each tries one input. Some damage leaves an input valid, so each gives whether its input was refused. */
const attempts = {
  async http(tine, random) {
    const socket = dial(tine).on('error', () => {});
    socket.write(`${damage(random, UPGRADE)}\r\n\r\n`);
    const [reply] = await once(socket, 'data').finally(() => socket.destroy());
    assert.match(String(reply), /^HTTP\/1\.1 (101|4\d\d) /);
    return !reply.includes(' 101 ');
  },

  async websocket(tine, random) {
    const socket = dial(tine);
    socket.write(UPGRADE);
    await once(socket, 'data');
    // A reserved bit makes the first frame invalid, whatever follows.
    socket.write(Buffer.from([0x40 | random(256), random(256) & 0x8f, ...Array.from({ length: 40 }, () => random(256))]));
    const [opening] = await buffer(socket);
    assert.equal(opening, 0x88, 'a close frame');
    return true;
  },

  async cdp(tine, random) {
    const page = await connectToPage(tine.endpoint);
    const [method, params] = pick(random, [
      ['DOM.getContentQuads', { backendNodeId: 3 }], ['Input.dispatchMouseEvent', { type: 'mouseMoved', x: 10, y: 20 }],
      ['Emulation.setDeviceMetricsOverride', { width: 800, height: 600, deviceScaleFactor: 1, mobile: false }],
      ['LP.run', { timeout: 1, steps: [{ expect: { role: 'button', nth: 1 }, text: { regex: 'a+', flags: 'i' }, timeout: 1 }] }],
    ]);
    page.socket.send(damage(random, JSON.stringify({ id: 1000, method, params, sessionId: page.sessionId })));
    const { error } = JSON.parse(await once(page.socket, 'message').then(([data]) => data));
    assert.doesNotMatch(error?.message ?? '', /Internal error/);
    assert.equal(await page.evaluate('6 * 7').finally(page.close), 42);
    return Boolean(error);
  },

  async playwright(tine, random) {
    const socket = new WebSocket(`${tine.endpoint}/playwright`, { headers: { 'user-agent': 'Playwright/1.66.0' } });
    await once(socket, 'open');
    const call = (text) => new Promise((resolve) => {
      socket.removeAllListeners().on('message', (data) => String(data).startsWith('{"id"') && resolve(JSON.parse(data)));
      socket.on('close', (_, reason) => resolve({ error: { closedWith: String(reason) } })).send(text);
    });
    const message = (id, guid, method, params) => ({ id, guid, method, params, metadata: { timeout: 5000 } });
    await call(JSON.stringify(message(1, '', 'initialize', { sdkLanguage: 'javascript' })));
    const options = { viewport: { width: 800, height: 600 }, locale: 'de-DE', extraHTTPHeaders: [{ name: 'a', value: 'b' }], geolocation: { latitude: 1, longitude: 2 } };
    // A message without an id asks for no answer.
    const { error } = await call(`{"id":2${damage(random, JSON.stringify(message(undefined, 'Browser', 'newContext', options)).replace('{', ','))}`);
    socket.terminate();
    assert.doesNotMatch(JSON.stringify(error ?? ''), /Internal error|crashed|"closedWith":""/);
    return Boolean(error);
  },

  async selector(tine, random) {
    const page = await connectToPage(tine.endpoint);
    const steps = [{ read: damage(random, pick(random, SELECTORS)), what: 'count' }];
    const message = await page.send('LP.run', { steps }, page.sessionId).then(() => '', (error) => error.message).finally(page.close);
    assert.doesNotMatch(message, /Internal error/, steps[0].read);
    return Boolean(message);
  },

  async profile(tine, random) {
    const response = await tine.get('/profiles/damaged', { method: 'PUT', body: damage(random, JSON.stringify(RECIPE)) });
    assert.ok([200, 400, 422].includes(response.status));
    assert.doesNotMatch(await response.text(), /internal error|while it was booting/);
    await tine.get('/profiles/damaged', { method: 'DELETE' });
    return !response.ok;
  },

  async config(tine, random) {
    const folder = fs.mkdtempSync(`${os.tmpdir()}/tine-test-`);
    fs.writeFileSync(`${folder}/tine.toml`, damage(random, CONFIG));
    // The profile is looked up after the config is read, and stops the run before the engine starts.
    const { stderr } = spawnSync(tine.binary, ['run', '--config', 'tine.toml', '--profile', 'absent', '--', 'true'], { cwd: folder, encoding: 'utf8' });
    fs.rmSync(folder, { recursive: true });
    assert.match(stderr, /^tine: (tine\.toml(:\d+: | is not UTF-8)|There is no profile named "absent")/);
    return stderr.includes('tine.toml');
  },
};

/** Runs `count` inputs of each kind, and gives how many of each were refused. */
export async function tryMalformed(tine, { seed, count }) {
  const refused = {};
  for (const [kind, attempt] of Object.entries(attempts)) {
    const random = seeded(seed);
    refused[kind] = 0;
    for (let index = 0; index < count; index++) refused[kind] += await attempt(tine, random);
  }
  assert.equal((await tine.status()).forks.died, 0);
  assert.doesNotMatch(tine.log(), /panicked/);
  return refused;
}
