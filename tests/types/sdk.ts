// What the SDK's types accept and refuse. It is only compiled.
import { by, steps, type Page } from '../../protocol/sdk/dist/index.js';

export async function readsAreTyped(page: Page): Promise<[string, number, boolean]> {
  const [, text, count, isLong] = await page.run([
    { click: 'text=Save' },
    by.role('status').text(),
    by.css('li').count(),
    steps.evaluate(async (limit) => document.title.length > limit, 10),
  ]);
  // @ts-expect-error A count is no text.
  by.label('Title').fill(count);
  // @ts-expect-error There is no such option.
  by.role('button', { nmae: text });
  return [text, count, isLong];
}
