import assert from 'node:assert/strict';
import test from 'node:test';
import { inflateSync } from 'node:zlib';
import { useBrowser } from './lib/browser.mjs';

const browser = useBrowser();

const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

/** Every PNG filter leaves a lone pixel as it is. */
async function colorAt(page, x, y) {
  const png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  const chunks = [...png.toString('latin1').matchAll(/IDAT/g)].map(({ index }) => png.subarray(index + 4).subarray(0, png.readUInt32BE(index - 4)));
  return [...inflateSync(Buffer.concat(chunks)).subarray(1, 4)];
}

test('a screenshot shows boxes, clips, SVG, masks and frames', async (t) => {
  const page = await browser.newPage(t);
  await page.setContent(`<!doctype html>
    <body style="margin: 0; display: flex; background: black">
    <style>body > * { width: 50px; height: 50px; border: 0 }</style>
    <div style="overflow: hidden"><div style="height: 100px; background: red"></div></div>
    <svg viewBox="0 0 1 1" style="color: lime"><rect width=1 height=1 fill=currentColor /></svg>
    <div style="background: white; mask: linear-gradient(black 50%, transparent 50%)"></div>
    <iframe srcdoc="<body style='background: blue'>"></iframe>`);
  const colors = [];
  for (const [x, y] of [[25, 25], [25, 75], [75, 25], [125, 10], [125, 40], [175, 25]]) colors.push(await colorAt(page, x, y));
  assert.deepEqual(colors, [[255, 0, 0], [0, 0, 0], [0, 255, 0], [255, 255, 255], [0, 0, 0], [0, 0, 255]]);
});

test('a screenshot shows canvases, filters, blending and backdrops', async (t) => {
  const page = await browser.newPage(t);
  await page.setContent(`<!doctype html>
    <body style="margin: 0; display: flex; background: black">
    <style>body > *, p { width: 50px; height: 50px; margin: 0 }</style>
    <canvas></canvas>
    <div style="background: red; filter: invert(1)"></div>
    <div style="background: yellow"><p style="background: cyan; mix-blend-mode: multiply"></div>
    <div style="background: lime"><p style="backdrop-filter: invert(1) blur(2px)"></div>
    <div style="height: 10px; background: white; filter: drop-shadow(0 20px blue)"></div>
    <script>Object.assign(document.querySelector('canvas').getContext('2d'), { fillStyle: 'red' }).fillRect(0, 0, 300, 150)</script>`);
  const colors = [];
  for (const x of [25, 75, 125, 175, 225]) colors.push(await colorAt(page, x, 25));
  assert.deepEqual(colors, [[255, 0, 0], [0, 255, 255], [0, 255, 0], [255, 0, 255], [0, 0, 255]]);
});

test('a screenshot has the size of the viewport, the page or an element, in device pixels', async (t) => {
  const page = await browser.newPage(t, { viewport: { width: 200, height: 100 }, deviceScaleFactor: 2 });
  await page.setContent('<!doctype html><body style="margin: 0"><p style="margin: 250px 0 0; width: 30px; height: 50px">');
  const shots = [await page.screenshot(), await page.screenshot({ fullPage: true }), await page.locator('p').screenshot()];
  assert.deepEqual(shots.map(sizeOf), [[400, 200], [400, 600], [60, 100]]);
  assert.equal((await page.screenshot({ type: 'jpeg' })).readUInt16BE(0), 0xffd8);
});

test('a box in a frame is measured from the page', async (t) => {
  const page = await browser.newPage(t);
  await page.setContent(`<!doctype html><iframe srcdoc="<div style='height: 20px'></div>"></iframe>`);
  assert.deepEqual(await page.frameLocator('iframe').locator('div').boundingBox(), { x: 18, y: 18, width: 284, height: 20 });
});
