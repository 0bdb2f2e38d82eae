// The clock, selector engines and saved databases, over Playwright's own protocol.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { selectors } from 'playwright-core';
import { useRelay } from './lib/playwright.mjs';

const ROUTES = { '/': '<p><b>one</b></p><p><i>two</i></p>' };

test('the clock stands, runs and jumps as it is told', async (t) => {
  const page = await (await useRelay(t, ROUTES)).newPage();
  await page.clock.install({ time: '2030-01-01T00:00:00Z' });
  await page.goto('/');
  const start = Date.parse('2030-01-01T01:00:00Z');
  await page.clock.pauseAt(start);
  await page.evaluate((origin) => {
    globalThis.calls = [];
    const note = (name) => calls.push(`${name} ${Date.now() - origin}`);
    setInterval(note, 1000, 'interval');
    setTimeout(() => Promise.resolve().then(() => setTimeout(note, 100, 'nested')), 1500);
    clearTimeout(setTimeout(note, 10, 'cleared'));
  }, start);
  const calls = () => page.evaluate('calls.splice(0)');
  await page.clock.runFor('02');
  assert.deepEqual(await calls(), ['interval 1000', 'nested 1600', 'interval 2000']);
  await page.clock.fastForward('01:00');
  assert.deepEqual(await calls(), ['interval 62000']);
  await page.locator('b').click();

  await page.reload();
  assert.deepEqual(await page.evaluate('[+new Date(), new Date() instanceof Date, new Intl.DateTimeFormat("en", { year: "numeric" }).format()]'), [start + 62_000, true, '2030']);
  await page.evaluate(() => { setTimeout(() => { throw new Error('in a timer'); }, 5); });
  await assert.rejects(page.clock.runFor(10), /in a timer/);
  await assert.rejects(page.clock.pauseAt(start), /Cannot fast-forward to the past/);
  await assert.rejects(page.clock.pauseAt(1e18), /Invalid date/);
  await assert.rejects(page.clock.runFor('1:2:3'), /Clock only understands/);

  const afterTimer = () => page.evaluate(() => new Promise((resolve) => setTimeout(() => resolve(Date.now()), 20)));
  await page.clock.resume();
  await page.clock.setFixedTime(5000);
  assert.equal(await afterTimer(), 5000);
  await page.clock.setSystemTime(5000);
  assert.ok(await afterTimer().then((time) => time >= 5020 && time < start));
});

test('a registered selector engine works alone, in chains and in filters', async (t) => {
  const { newPage } = await useRelay(t, ROUTES);
  await selectors.register('tag', () => ({ queryAll: (root, name) => [...root.querySelectorAll(name)].filter((element) => element.offsetWidth) }));
  const page = await newPage();
  await selectors.register('secret', () => ({ queryAll: (root) => [root.querySelector(globalThis.secret ?? 'i')] }), { contentScript: true });
  await page.goto('/');
  await page.evaluate('secret = "b"');
  assert.deepEqual(await page.locator('tag=p >> tag=b').allTextContents(), ['one']);
  assert.equal(await page.locator('p', { has: page.locator('tag=i') }).textContent(), 'two');
  assert.equal(await page.locator('secret=x').textContent(), 'two');
  await assert.rejects(page.locator('tag=((').count(), /SyntaxError/);
  await assert.rejects(page.locator('p').first().highlight(), /does not support Frame.highlight/);
});

test('a storage state carries IndexedDB to another context', async (t) => {
  const { newPage } = await useRelay(t, ROUTES);
  const first = await newPage();
  await first.goto('/');
  await first.evaluate(() => new Promise((resolve) => {
    const request = Object.assign(indexedDB.open('app', 3), { onsuccess: () => resolve() });
    request.onupgradeneeded = () => {
      const users = request.result.createObjectStore('users', { keyPath: 'id', autoIncrement: true });
      users.createIndex('name', 'name', { unique: true });
      users.add({ name: 'tester', since: new Date(5), boss: null, key: new ArrayBuffer(2) });
      request.result.createObjectStore('flags').add(false, ['a', 1]);
    };
  }));
  assert.deepEqual((await first.context().storageState()).origins, []);
  const storageState = await first.context().storageState({ indexedDB: true });
  assert.deepEqual(storageState.origins[0].indexedDB[0].stores[0], { name: 'flags', autoIncrement: false, records: [{ key: ['a', 1], value: false }], indexes: [] });

  assert.deepEqual(storageState.origins[0].indexedDB[0].stores[1].records[0].valueEncoded.o.map(({ v }) => v),
    ['tester', { d: new Date(5).toJSON() }, { v: 'null' }, { ab: { b: 'AAA=' } }, 1]);

  await assert.rejects(newPage({ storageState: { origins: [{ ...storageState.origins[0], opfs: [{ path: 'a', type: 'directory' }] }] } }), /does not support opfs/);

  const second = await newPage({ storageState });
  await second.goto('/');
  assert.deepEqual(await second.evaluate(async () => {
    const outcome = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
    const database = await outcome(indexedDB.open('app'));
    const stores = database.transaction(['users', 'flags'], 'readwrite');
    const users = stores.objectStore('users');
    return Promise.all([database.version, ...[users.index('name').get('tester'), users.add({}), stores.objectStore('flags').get(['a', 1])].map(outcome)]);
  }), [3, { name: 'tester', since: new Date(5), boss: null, key: {}, id: 1 }, 2, false]);
});
