// When frames and input events run. Animations get few frames, and still give the verdicts that they give in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { useRelay } from './lib/playwright.mjs';

async function open(t, markup) {
  const page = await (await useRelay(t, { '/': `<!doctype html>${markup}` }, ['--no-adopt'])).newPage();
  await page.goto('/');
  return page;
}

test('a click waits for the end of a move, by CSS or by script', async (t) => {
  const moves = [
    `button.animate({ translate: ['0', '200px'] }, { duration: 400, fill: 'forwards' })`,
    `const start = performance.now();
     (function step() {
       const share = Math.min((performance.now() - start) / 400, 1);
       button.style.translate = share * 200 + 'px';
       if (share < 1) requestAnimationFrame(step);
     })()`,
  ];
  const page = await open(t, '<body style=margin:0><button id=button onclick="this.textContent = this.getBoundingClientRect().x">Go</button>');
  for (const move of moves) {
    await page.reload();
    await page.evaluate(`{ ${move} }`);
    await page.locator('button').click();
    await expect(page.locator('button')).toHaveText('200');
  }
});

test('a click waits for what pushes its button, in the flow or in the same positioned box', async (t) => {
  const page = await open(t, '');
  const row = '<i id=gap style="display: inline-block"></i><button onclick="this.textContent = this.getBoundingClientRect().x">Go</button>';
  for (const style of ['', 'position: absolute', 'position: fixed']) {
    await page.setContent(`<body style=margin:0><div style="${style}">${row}</div>`);
    await page.evaluate(`void document.getElementById('gap').animate({ width: ['0', '200px'] }, { duration: 400, fill: 'forwards' })`);
    await page.locator('button').click();
    await expect(page.locator('button')).toHaveText('200');
  }
});

test('a click waits for a move that a timer is about to start', async (t) => {
  const page = await open(t, `<body style=margin:0><button id=button onclick="this.textContent = this.getBoundingClientRect().x">Go</button><script>
    (function poll() {
      if (!window.isArmed) return setTimeout(poll, 5);
      button.animate({ translate: ['0', '200px'] }, { duration: 400, fill: 'forwards' });
    })();
  </script>`);
  await Promise.all([page.evaluate('isArmed = true'), page.locator('button').click()]);
  await expect(page.locator('button')).toHaveText('200');
});

test('a button that never stops for long is clicked while it stands still', async (t) => {
  const page = await open(t, `<style>@keyframes nudge { 0% { translate: 0 } 10%, 90% { translate: 50px } 100% { translate: 0 } }
    button { animation: nudge 3s linear infinite }</style><button onclick="this.textContent = 'done'">Go</button>`);
  await page.locator('button').click({ timeout: 10_000 });
  await expect(page.locator('button')).toHaveText('done');
});

test('an animation that nothing waits for fires each event, and its observer sees the last size', async (t) => {
  const page = await open(t, `<style>@keyframes grow { to { width: 300px } } p { width: 100px }</style><p id=box>text</p><script>
    const heard = [];
    for (const type of ['start', 'iteration', 'end']) box.addEventListener('animation' + type, (event) => heard.push(type + ' ' + event.elapsedTime));
    window.outcome = new Promise((resolve) => new ResizeObserver(([{ contentRect }]) => {
      if (heard.length === 3 && contentRect.width === 300) resolve(heard);
    }).observe(box));
    box.style.animation = 'grow 0.5s linear 0.1s 2 forwards';
  </script>`);
  assert.deepEqual(await page.evaluate('outcome'), ['start 0', 'iteration 0.5', 'end 1']);
});

test('no task runs between the events of a click, and then timeouts and messages keep their order', async (t) => {
  const page = await open(t, `<button>Go</button><script>
    const log = [];
    for (const type of ['move', 'down', 'up']) addEventListener('mouse' + type, () => {
      log.push(type);
      queueMicrotask(() => log.push('.'));
      setTimeout(() => log.push('timeout'));
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => log.push('message');
      port2.postMessage(0);
    });
  </script>`);
  await page.locator('button').dblclick();
  await expect.poll(() => page.evaluate('log.join(" ")')).toBe(`move . down . up . down . up .${' timeout message'.repeat(5)}`);
});
