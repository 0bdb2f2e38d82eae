// Screenshots and ARIA snapshots over Playwright's own protocol.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useRelay } from './lib/playwright.mjs';

/** A picture's size, and then its colour at each point. */
function inspect(page, file, ...points) {
  return page.evaluate(async ([data, places]) => {
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(data)]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
    canvas.drawImage(image, 0, 0);
    return [`${image.width}x${image.height}`, ...places.map(([x, y]) => canvas.getImageData(x, y, 1, 1).data.join())];
  }, [file.toString('base64'), points]);
}

const [RED, BLUE, WHITE] = ['255,0,0,255', '0,0,255,255', '255,255,255,255'];
const BOXES = `<!doctype html><style>body { margin: 0; height: 300px } div { width: 40px; height: 20px; background: red }
  @keyframes turn { to { background: blue } } .slow { animation: turn 1000s forwards }</style><div id="a"></div><div class="slow"></div>`;

test('a screenshot follows its options', async (t) => {
  const page = await (await useRelay(t, { '/': BOXES })).newPage({ viewport: { width: 100, height: 80 }, deviceScaleFactor: 2 });
  await page.goto('/');
  const take = async (options, ...points) => inspect(page, await page.screenshot({ scale: 'css', ...options }), ...points);
  assert.deepEqual(await take({ scale: 'device' }, [79, 5], [81, 5]), ['200x160', RED, WHITE]);
  assert.deepEqual(await take({ fullPage: true }), ['100x300']);
  assert.deepEqual(await take({ clip: { x: 30, y: 0, width: 500, height: 10 } }, [9, 0], [10, 0]), ['70x10', RED, WHITE]);
  assert.deepEqual(await take({ omitBackground: true }, [90, 5]), ['100x80', '0,0,0,0']);
  assert.deepEqual(await take({ mask: [page.locator('#a')] }, [5, 5], [45, 5]), ['100x80', '255,0,255,255', WHITE]);
  assert.deepEqual(await take({ mask: [page.locator('div')], maskColor: 'blue' }, [5, 5], [5, 25]), ['100x80', BLUE, BLUE]);
  assert.deepEqual(await take({ style: '#a { background: blue }' }, [5, 5]), ['100x80', BLUE]);
  assert.deepEqual(await take({ animations: 'disabled' }, [5, 5], [5, 25]), ['100x80', RED, BLUE]);
  assert.deepEqual(await inspect(page, await page.locator('#a').screenshot(), [79, 39]), ['80x40', RED]);
  assert.equal((await page.screenshot({ type: 'jpeg', quality: 50, mask: [page.locator('#a')] })).toString('latin1', 6, 10), 'JFIF');
  await assert.rejects(page.screenshot({ clip: { x: 200, y: 0, width: 5, height: 5 } }), /Clipped area is either empty or outside/);
  await assert.rejects(page.screenshot({ type: 'webp', quality: 50 }), /does not support a quality below 100/);
});

test('an ARIA snapshot for an agent has references, which lead into frames too', async (t) => {
  const page = await (await useRelay(t, {})).newPage();
  await page.setContent('<nav><a href="/a">Home</a></nav><iframe srcdoc="<button onclick=&quot;this.append(`d`)&quot;>Save</button>"></iframe>');
  assert.equal(await page.ariaSnapshot({ mode: 'ai' }), [
    '- generic [active] [ref=e1]:',
    '  - navigation [ref=e2]:',
    '    - link "Home" [ref=e3] [cursor=pointer]:',
    '      - /url: /a',
    '  - iframe [ref=e4]:',
    '    - button "Save" [ref=f1e2]',
  ].join('\n'));
  await page.locator('aria-ref=f1e2').click();
  assert.equal(await page.frameLocator('iframe').getByRole('button').textContent(), 'Saved');
  assert.equal(await page.locator('aria-ref=e9').count(), 0);
  assert.match(await page.locator('iframe').ariaSnapshot({ boxes: true }), /^- iframe \[box=8,\d+,304,154\]$/);
});

test('a screenshot shows the caret only when asked to', async (t) => {
  const page = await (await useRelay(t, {})).newPage({ viewport: { width: 100, height: 80 } });
  await page.setContent(`<style>* { margin: 0; padding: 0; border: 0; outline: 0; font: 20px/20px monospace; color: white; caret-color: red }
    input, p { display: block; height: 20px; white-space: pre }</style><input><p contenteditable> x</p>`);
  const take = async (options, ...points) => (await inspect(page, await page.screenshot(options), ...points)).slice(1);
  await page.focus('input');
  assert.deepEqual(await take({}, [0, 10]), [WHITE]);
  assert.deepEqual(await take({ caret: 'initial' }, [0, 10], [1, 10]), [RED, WHITE]);
  await page.keyboard.type('  ');
  assert.deepEqual(await take({ caret: 'initial' }, [0, 10], [24, 10]), [WHITE, RED]);
  await page.keyboard.press('Shift+Home');
  assert.deepEqual(await take({ caret: 'initial' }, [0, 10], [24, 10]), [WHITE, WHITE]);
  await page.press('p', 'ArrowRight');
  assert.deepEqual(await take({ caret: 'initial' }, [12, 30]), [RED]);
});
