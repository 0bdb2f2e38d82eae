// The PDFs are read with Poppler's tools.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import puppeteer from 'puppeteer-core';
import { useBrowser } from './lib/browser.mjs';
import { startTine } from './lib/tine.mjs';

const browser = useBrowser();

const poppler = (tool, input, ...options) => execFileSync(tool, options, { input, stdio: ['pipe', 'pipe', 'ignore'] });
const pagesOf = (pdf) => String(poppler('pdftotext', pdf, '-layout', '-', '-')).split('\f').slice(0, -1).map((page) => page.trim().split(/\s+/).join(' '));
const sizeOf = (pdf) => String(poppler('pdfinfo', pdf, '-')).match(/Page size: +(\S+) x (\S+)/).slice(1).map((side) => Math.round(side / 72));
const cornerOf = (pdf) => [...poppler('pdftoppm', pdf, '-x', '5', '-y', '5', '-W', '1', '-H', '1', '-singlefile', '-').subarray(-3)];
const lines = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `line${from + index}`);

async function show(t, markup) {
  const page = await browser.newPage(t);
  await page.setContent(`<!doctype html><title>Report</title><body style="margin: 0; font: 20px/50px Arial">${markup}`);
  return page;
}

test('pages break between lines, where they are told to, and around what must stay whole', async (t) => {
  const page = await show(t, `${lines(1, 6).join('<br>')}<div style="page-break-before: always">${lines(7, 8).join('<br>')}</div>
    <div style="break-inside: avoid">${lines(9, 12).map((line) => `<div>${line}</div>`).join('')}</div>`);
  const paper = { width: '400px', height: '225px' };
  assert.deepEqual(pagesOf(await page.pdf(paper)), [[1, 4], [5, 6], [7, 8], [9, 12]].map((range) => lines(...range).join(' ')));
  assert.deepEqual(pagesOf(await page.pdf({ ...paper, pageRanges: '2-3' })), ['line5 line6', 'line7 line8']);
  assert.equal(pagesOf(await page.pdf({ ...paper, scale: 0.5 })).length, 2);
  await assert.rejects(page.pdf({ pageRanges: '9' }), /Page range exceeds page count/);
});

test('headers, footers and table headers are on every page', async (t) => {
  const page = await show(t, `<table cellspacing=0 cellpadding=0><thead><tr><td>head<tbody><tr><td>${lines(1, 8).join('<tr><td>')}</table>`);
  const pdf = await page.pdf({
    width: '400px', height: '445px', margin: { top: '60px', bottom: '60px' }, displayHeaderFooter: true,
    headerTemplate: '<b style="font-size: 12px" class=title></b>',
    footerTemplate: '<i style="font-size: 12px"><span class=pageNumber></span>/<span class=totalPages></span></i>',
  });
  assert.deepEqual(pagesOf(pdf), [`Report head ${lines(1, 5).join(' ')} 1/2`, `Report head ${lines(6, 8).join(' ')} 2/2`]);
});

test('print styles, paper and backgrounds apply, and leave the screen as it was', async (t) => {
  const page = await show(t, `<style>@media print { b { display: none } } @page { size: 3in 2in } html { background: red }</style>
    paper <b>screen</b><p style="height: 2000px">`);
  await page.evaluate(() => scrollTo(0, 1000));
  const [plain, styled] = [await page.pdf({ landscape: true }), await page.pdf({ preferCSSPageSize: true, printBackground: true })];
  assert.deepEqual([pagesOf(plain)[0], cornerOf(plain), sizeOf(styled), cornerOf(styled)], ['paper', [255, 255, 255], [3, 2], [255, 0, 0]]);
  assert.deepEqual(await page.evaluate(() => [scrollY, innerWidth, document.querySelector('b').checkVisibility()]), [1000, 1280, true]);
  await page.emulateMedia({ media: 'screen' });
  assert.equal(pagesOf(await page.pdf())[0], 'paper screen');
});

test('Puppeteer gets a tagged PDF, and an unknown option fails with its name', async (t) => {
  const tine = await startTine();
  const client = await puppeteer.connect({ browserWSEndpoint: tine.endpoint });
  t.after(() => client.disconnect().then(tine.stop));
  const page = await client.newPage();
  await page.setContent('<h1>Title</h1><p>Grüße');
  const pdf = await page.pdf({ format: 'A4', landscape: true, outline: true });
  assert.deepEqual([pagesOf(pdf), sizeOf(pdf)], [['Title Grüße'], [12, 8]]);
  assert.match(String(poppler('pdfinfo', pdf, '-struct-text', '-')), /H1[^]*"Title"[^]*P[^]*"Grüße"/);
  await assert.rejects((await page.createCDPSession()).send('Page.printToPDF', { duplex: true }), /duplex/);
});
