// Stored data as a client sees it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

const fixture = useBrowser({ routes: { '/': '<!doctype html>' } });

/** Stores `token`, if there is one, and returns all that are stored. */
const useTokens = (token) => new Promise((resolve) => {
  const request = indexedDB.open('auth');
  request.onupgradeneeded = () => request.result.createObjectStore('tokens', { keyPath: 'user' }).createIndex('until', 'until');
  request.onsuccess = () => {
    const store = request.result.transaction('tokens', 'readwrite').objectStore('tokens');
    if (token) store.put(token);
    const all = store.index('until').getAll();
    store.transaction.oncomplete = () => resolve(all.result);
  };
});

test('storageState carries IndexedDB to a new context, and nothing else does', async (t) => {
  const open = async (options) => {
    const page = await fixture.newPage(t, options);
    await page.goto(fixture.site.origin);
    return page;
  };
  const [first, token] = [await open(), { user: 'ada', until: new Date(5000) }];
  await first.evaluate(useTokens, token);
  const storageState = await first.context().storageState({ indexedDB: true });
  assert.deepEqual(await (await open({ storageState })).evaluate(useTokens), [token]);
  assert.deepEqual(await (await open()).evaluate(useTokens), []);
});
