// `Date` reads and writes what Chromium's does. Node has the same JavaScript engine, so it tells how a date is read.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';
import { seeded } from './lib/malformed.mjs';

const ZONE = 'America/New_York';
process.env.TZ = ZONE;

const WRITTEN = [
  '2024-01-05', '2024-1-5', '2024-01', '2024-02-30', '2024-13-01', '+012024-01-05', '-000001-03-01', '2024-01-05T10:00',
  '2024-01-05T24:00:00Z', '2024-01-05t10:00:00.1234z', '2024-01-05T10:00:00+0100', '2024-01-05T10:00:00-01:30',
  '2024-01-05 10:00:00 +0100', '2024-01-05 10:00:00.123456+00', '2024-01-05 10:00 PM', '2024.01.05', '2024/01/05',
  '05-01-2024', '31/12/2024', '1/5/24', 'January 2024', '5 Jan', 'Jan 5th 2024', '05-Jan-2024', '1', '0', '', '1704448800000',
  'Fri, 05 Jan 2024 10:00:00 GMT', 'Fri Jan 05 2024 10:00:00 GMT+0100 (Central (European) Time)', 'July 4, 1999 12:30 am EDT',
];
const PIECES = ['-', '/', '.', ':', ' ', ',', '+', 'T', 'Z', '(', ')', '0', '7', '12', '31', '59', '2024', 'pm', 'Mar', 'UTC', 'at'];

const fixture = useBrowser();

test('dates as people write them, and with random changes', async (t) => {
  const random = seeded(1);
  const pick = (items) => items[random(items.length)];
  function change(text) {
    const at = random(text.length + 1);
    return text.slice(0, at) + (random(4) ? pick(PIECES) : '') + text.slice(at + random(3));
  }
  const texts = [...WRITTEN, ...Array.from({ length: 5000 }, () => change(random(2) ? pick(WRITTEN) : change(pick(WRITTEN))))];
  const page = await fixture.newPage(t, { timezoneId: ZONE });
  const found = await page.evaluate((all) => all.map((text) => new Date(text).getTime()), texts);
  // Engines know a zone's history to different depths.
  const isCompared = (time) => !(time < Date.UTC(1970) || time > Date.UTC(2037));
  const differences = texts.filter((text, index) => {
    const expected = Date.parse(text);
    return isCompared(expected) ? !Object.is(found[index], expected) : !(Math.abs(found[index] - expected) <= 3_600_000);
  });
  assert.deepEqual(differences, []);
});

test('en-CA writes dates in ISO order', async (t) => {
  const page = await fixture.newPage(t, { timezoneId: ZONE });
  const formats = [{}, { dateStyle: 'short' }, { year: 'numeric', month: '2-digit', day: '2-digit' }, { month: 'numeric', day: 'numeric' }, { dateStyle: 'long' }];
  const written = await page.evaluate((all) => all.map((format) => new Date(2024, 0, 5).toLocaleDateString('en-CA', format)), formats);
  assert.deepEqual(written, ['2024-01-05', '2024-01-05', '2024-01-05', '01-05', 'January 5, 2024']);
});
