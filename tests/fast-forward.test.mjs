// `--fast-forward` jumps over a page's timers, and never over a server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { useRelay } from './lib/playwright.mjs';

const HOUR = 3_600_000;
const routes = { '/': '<!doctype html><p></p>', '/slow': (_, response) => setTimeout(() => response.end('answer'), 300) };

async function open(t, script) {
  const page = await (await useRelay(t, routes, ['--fast-forward'])).newPage();
  await page.goto('/');
  await page.evaluate(`window.show = (text) => document.querySelector('p').append(text); ${script}; null`);
  return [page, page.locator('p')];
}

test('timers fire in order, and the clocks follow', async (t) => {
  const [page, text] = await open(t, `window.start = [Date.now(), performance.now()]; setTimeout(show, ${HOUR}, 'b'); setTimeout(show, ${HOUR / 2}, 'a')`);
  await expect(text).toHaveText('ab', { timeout: 2 * HOUR });
  const elapsed = await page.evaluate('[Date.now() - start[0], performance.now() - start[1]]');
  assert.deepEqual(elapsed.map((ms) => Math.round(ms / 60_000)), [60, 60]);
});

test('what comes after the timeout still fails the step', async (t) => {
  const [, text] = await open(t, `setInterval(() => {}, 100); setTimeout(show, 61_000, 'late')`);
  await assert.rejects(expect(text).toHaveText('late', { timeout: 60_000 }), /Timeout/);
});

test('a request is not overtaken by the timer that would give it up', async (t) => {
  const [, text] = await open(t, `fetch('/slow', { signal: AbortSignal.timeout(20_000) }).then((reply) => reply.text()).then(show, show)`);
  await expect(text).toHaveText('answer', { timeout: 30_000 });
});

test("an action's own retries do not move the clock", async (t) => {
  const [page] = await open(t, `document.body.innerHTML = '<button disabled>Go</button>'`);
  const clicking = page.locator('button').click({ timeout: 20_000 });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  await Promise.all([clicking, page.evaluate(`document.querySelector('button').disabled = false`)]);
});
