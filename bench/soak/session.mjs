// One long connection, whose memory must level off.
import assert from 'node:assert/strict';
import { chromium } from 'playwright-core';
import { ready } from '../../demo/flows.mjs';
import { processesNamed, proportionalMemory } from '../../tests/lib/tine.mjs';

function makeAndDropNodes() {
  document.body.innerHTML = '<p><b>row</b> <input></p>'.repeat(500);
  for (const row of document.body.children) row.addEventListener('click', () => row.remove());
  return document.body.offsetHeight;
}

/** Compares the peak of the second quarter with that of the last, since memory rises and falls with the collector. */
async function assertLevels(tine, rounds, round) {
  const [fork] = processesNamed(tine.pid, 'fork');
  const peaks = [0, 0, 0, 0];
  for (let index = 0; index < rounds; index++) {
    await round();
    const quarter = Math.floor(index * 4 / rounds);
    if (index % 5 === 0) peaks[quarter] = Math.max(peaks[quarter], Math.round(proportionalMemory(fork)));
  }
  assert.ok(peaks[3] < peaks[1] * 1.25, `memory keeps growing: ${peaks.join(', ')} MB`);
  return `${peaks.join(', ')} MB`;
}

export async function session({ start, url, scaled }) {
  const tine = await start([], { mode: [] });
  const browser = await chromium.connectOverCDP(tine.endpoint);
  const page = await browser.newPage();
  const nodes = await assertLevels(tine, scaled(1000), () => page.evaluate(makeAndDropNodes));
  const pages = await assertLevels(tine, scaled(400), async () => {
    const own = await browser.newPage();
    await own.goto(url);
    await ready(own);
    await own.close();
  });
  await browser.close();
  await tine.stop();
  return `peaks by quarter: ${nodes} over ${scaled(1000)} rounds of 2,500 nodes; ${pages} over ${scaled(400)} pages`;
}
