// What the flows of several apps do.
export const CLIPBOARD_ACCESS = { permissions: ['clipboard-read', 'clipboard-write'] };

export async function pasteHtml(page, html) {
  await page.evaluate((text) => navigator.clipboard.write([new ClipboardItem({ 'text/html': new Blob([text], { type: 'text/html' }) })]), html);
  await page.keyboard.press('Control+v');
}

/** Drags in many small moves, which libraries with a threshold or a sampling timer need. */
export async function dragSlowly(page, source, target) {
  const { x, y, width, height } = await target.boundingBox();
  await source.hover();
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height * 0.75, { steps: 12 });
}
