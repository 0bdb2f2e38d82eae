// Measures native steps beside Playwright on a warm Chromium, in one run. docs/performance.md explains the rows.
import fs from 'node:fs';
import { buildApp } from '../tests/apps/build.mjs';
import * as admin from '../tests/apps/react-admin/flows.mjs';
import { connectToPage } from '../tests/lib/cdp.mjs';
import { serveSite } from '../tests/lib/site.mjs';
import { processesNamed } from '../tests/lib/tine.mjs';
import { startChromium, startReleaseTine } from './browsers.mjs';
import { time } from './measure.mjs';

const PARKED_MS = 5000;
const rows = Array.from({ length: 6000 }, (_, index) => `<tr><td>Order ${index}<td><a href=#>Open</a> <button>Edit ${index}</button>`);
const site = await serveSite({ root: await buildApp('react-admin', admin), routes: { '/large': `<!doctype html><table>${rows.join('')}</table>` } });
const [appUrl, largeUrl] = [`${site.origin}/index.html`, `${site.origin}/large`];

async function startWithProfiles(args) {
  const tine = await startReleaseTine(args);
  for (const [name, recipe] of Object.entries({ admin: { url: appUrl, setup: admin.steps.signIn }, large: { url: largeUrl } })) {
    const reply = await fetch(`${tine.endpoint.replace('ws:', 'http:')}/profiles/${name}`, { method: 'PUT', body: JSON.stringify(recipe) });
    if (!reply.ok) throw new Error(await reply.text());
  }
  return { ...tine, open: (profile) => connectToPage(`${tine.endpoint}/?profile=${profile}`) };
}

const run = (page, steps) => page.send('LP.run', { steps }, page.sessionId);

const editInFork = (tine) => time(tine.pid, async () => {
  const page = await tine.open('admin');
  await run(page, admin.steps.editRecord);
  return page.close;
});

async function editInChromium({ pid }, browser) {
  const first = await browser.newPage();
  await first.goto(appUrl);
  await admin.signIn(first);
  const storageState = await first.context().storageState();
  await first.close();
  return time(pid, async () => {
    const page = await browser.newPage({ storageState });
    await page.goto(appUrl);
    await admin.editRecord(page);
    return () => page.close();
  });
}

async function queryRole(tine, chromium, browser) {
  const [ours, theirs] = [await tine.open('large'), await browser.newPage()];
  await theirs.goto(largeUrl);
  const findsOne = (count) => async () => {
    if (await count() !== 1) throw new Error('the button was not found');
  };
  const read = { role: 'button', name: 'Edit 5999' };
  const native = await time(tine.pid, findsOne(async () => (await run(ours, [{ read, what: 'count' }])).steps[0].value));
  const injected = await time(chromium.pid, findsOne(() => theirs.getByRole(read.role, read).count()));
  await Promise.all([ours.close(), theirs.close()]);
  return [native, injected];
}

async function parkedCpuMs(tine) {
  const known = processesNamed(tine.pid, 'fork');
  const page = await tine.open('admin');
  const threads = `/proc/${processesNamed(tine.pid, 'fork').find((pid) => !known.includes(pid))}/task`;
  const used = () => fs.readdirSync(threads).reduce((sum, id) => sum + Number(fs.readFileSync(`${threads}/${id}/schedstat`, 'utf8').split(' ')[0]), 0) / 1e6;
  const park = (timeout) => run(page, [{ expect: { text: 'Never there' }, timeout }]).catch(() => {});
  // The first wait lets the page's own timers run out.
  await park(1000);
  const before = used();
  await park(PARKED_MS);
  return used() - before;
}

const [tine, skipping, chromium] = [await startWithProfiles([]), await startWithProfiles(['--fast-forward']), await startChromium()];
const browser = await chromium.connect();
const reference = await editInChromium(chromium, browser);
const comparisons = [
  ['Edit a record in react-admin, signed in', await editInFork(tine), reference],
  ['The same with `--fast-forward`', await editInFork(skipping), reference],
  ['A role query on 30,000 elements', ...await queryRole(tine, chromium, browser)],
];
console.log('| | `LP.run` | Playwright on Chromium | Ratio |\n|---|--:|--:|--:|');
for (const [title, ours, theirs] of comparisons) {
  console.log(`| ${title} | ${ours.wall.toFixed(1)} ms | ${theirs.wall.toFixed(0)} ms | ${(theirs.wall / ours.wall).toFixed(1)}x |`);
}
console.log(`\nA step that is parked for ${PARKED_MS / 1000} s uses ${(await parkedCpuMs(tine)).toFixed(1)} ms of CPU.`);
process.exit(0);
