// When fonts and images are fetched.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { useBrowser } from './lib/browser.mjs';

// Playwright ships an icon font whose glyphs are one em wide.
const folder = new URL('lib/vite/traceViewer/', import.meta.resolve('playwright-core'));
const font = fs.readFileSync(new URL(fs.readdirSync(folder).find((name) => name.endsWith('.ttf')), folder));

const browser = useBrowser({
  routes: {
    '/icons.ttf': font,
    '/fonts': `<!doctype html><style>
      @font-face { font-family: Icons; src: url(/missing.woff2), url(/icons.ttf) }
      @font-face { font-family: Unused; src: url(/unused.ttf) }
    </style><span style="font: 20.25px Icons">&#xea60;&#xea61;</span>`,
    '/images': `<!doctype html><p style="background: url(/shown.png); margin-bottom: 9000px">.</p>
      <p hidden style="background: url(/hidden.png)"></p><img loading=lazy src=/lazy.png width=9 height=9>`,
  },
});

async function visit(t, path) {
  const [page, requested] = [await browser.newPage(t), []];
  page.on('request', (request) => requested.push(new URL(request.url()).pathname));
  await page.goto(browser.site.origin + path);
  return { page, requested };
}

test('the load event waits for the web fonts in use, which boxes and canvases then have', async (t) => {
  const { page, requested } = await visit(t, '/fonts');
  const seen = await page.evaluate(() => [
    [...document.fonts].map((face) => face.status),
    document.querySelector('span').getBoundingClientRect().width,
    Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: '30px Icons' }).measureText('\uea60').width,
  ]);
  assert.deepEqual([requested, ...seen], [['/fonts', '/missing.woff2', '/icons.ttf'], ['loaded', 'unloaded'], 40, 30]);
});

test('a background is fetched once it is shown, and a lazy image once it is near', async (t) => {
  const { page, requested } = await visit(t, '/images');
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.deepEqual(requested, ['/images', '/shown.png']);
  await Promise.all([page.waitForRequest('**/lazy.png'), page.locator('img').scrollIntoViewIfNeeded()]);
});
