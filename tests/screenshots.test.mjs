import assert from 'node:assert/strict';
import test from 'node:test';
import { inflateSync } from 'node:zlib';
import { useBrowser } from './lib/browser.mjs';

const browser = useBrowser();

const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

/** Every PNG filter leaves a lone pixel as it is. */
async function colorAt(page, x, y) {
  const png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  return [...inflateSync(png.subarray(png.indexOf('IDAT') + 4)).subarray(1, 4)];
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
