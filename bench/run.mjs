// Measures Tine beside a warm Chromium, and Lightpanda if it is given, in one run. docs/performance.md explains the rows.
import fs from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { flows, ready } from '../demo/flows.mjs';
import { serveApp } from '../demo/serve.mjs';
import { connectToPage } from '../tests/lib/cdp.mjs';
import { startChromium, startLightpanda, startReleaseTine } from './browsers.mjs';
import { drawChart, format } from './chart.mjs';
import { median, memoryEach, perMinute, time } from './measure.mjs';
import { PAGE, SIZES, runWorkloads } from './workloads.mjs';

const WORKLOAD_ROUNDS = 3;
const STEP_LIMIT_MS = 3000;

/** The demo's "edits an order". */
const STEPS = [
  { click: { role: 'button', name: 'Edit 48' } },
  { fill: { label: 'Customer' }, value: '' },
  { click: { role: 'button', name: 'Save' } },
  { expect: { role: 'alert' }, text: 'A customer is required' },
  { fill: { label: 'Customer' }, value: 'Observatory' },
  { press: 'Enter' },
  { expect: { role: 'row', name: { regex: 'Observatory' } }, contains: '48' },
];

const { values: options } = parseArgs({ options: { lightpanda: { type: 'string' }, chart: { type: 'string' } } });
const app = await serveApp();
const flow = flows['edits an order'];

async function open(browser, url, next) {
  const context = await browser.newContext();
  context.setDefaultTimeout(STEP_LIMIT_MS);
  const page = await context.newPage();
  await page.goto(url);
  await ready(page);
  await next?.(page);
  return () => context.close();
}

const test = (browser) => open(browser, app.url, flow);

/** Runs `measure` on a connection of its own. Only Lightpanda may fail, which leaves its figure out. */
async function connected(engine, measure) {
  const browser = await engine.connect();
  try {
    return await measure(browser);
  } catch (error) {
    if (engine.name !== 'Lightpanda') throw error;
    console.error(`Lightpanda: ${error.message.split('\n')[0]}`);
  } finally {
    await browser.close();
  }
}

async function measureTests(engine) {
  const { pid, connect } = engine;
  let loads = 0;
  // Tine reuses a boot only for a URL that it has seen.
  const load = await connected(engine, (browser) => time(pid, () => open(browser, `${app.url}?${loads++}`)));
  const whole = await connected(engine, (browser) => time(pid, () => test(browser)));
  if (!whole) return { load };
  const testAlone = async () => {
    const browser = await connect();
    const close = await test(browser);
    return () => close().then(() => browser.close());
  };
  // Lightpanda has one context for each connection.
  const memory = await connected(engine, (browser) => memoryEach(pid, engine.name === 'Lightpanda' ? testAlone : () => test(browser)));
  return { load, whole, memory, rate: await connected(engine, () => perMinute(connect, test)) };
}

const measureRendering = (engine) => connected(engine, async (browser) => {
  const page = await browser.newPage();
  await page.goto(app.url);
  await ready(page);
  const screenshot = await time(engine.pid, async () => void await page.screenshot());
  await page.close();
  const workloads = [];
  for (const size of SIZES) {
    const rounds = [];
    while (rounds.length < WORKLOAD_ROUNDS) {
      const blank = await browser.newPage();
      await blank.setContent(PAGE);
      rounds.push(await blank.evaluate(runWorkloads, size));
      await blank.close();
    }
    workloads.push(Object.keys(rounds[0]).map((name) => [name, median(rounds.map((round) => round[name]))]));
  }
  return { screenshot, workloads, version: browser.version() };
});

async function measureBooted() {
  const { pid, endpoint } = await startReleaseTine(['--prepare', app.url]);
  const inFork = (work) => time(pid, async () => {
    const page = await connectToPage(endpoint);
    await work(page);
    return page.close;
  });
  const handOver = await inFork(async (page) => {
    if (await page.evaluate("document.querySelector('output').textContent") !== '200 orders') throw new Error('the page is not booted');
  });
  return { handOver, steps: await inFork((page) => page.send('LP.run', { steps: STEPS }, page.sessionId)) };
}

const results = {};
for (const start of [() => startReleaseTine([]), startChromium, ...options.lightpanda ? [() => startLightpanda(options.lightpanda)] : []]) {
  const engine = await start();
  // Lightpanda has no layout, and draws nothing.
  results[engine.name] = { ...await measureTests(engine), ...engine.name !== 'Lightpanda' && await measureRendering(engine) };
}
Object.assign(results.Tine, await measureBooted());

const row = (title, unit, pick) => ({ title, unit, figures: Object.fromEntries(Object.entries(results).map(([name, own]) => [name, pick(own)])) });
const rows = [
  row('A booted page', 'ms', (own) => (own.handOver ?? own.load)?.wall),
  row('An unchanged test', 'ms', (own) => own.whole?.wall),
  row('Browser CPU of that test', 'ms', (own) => own.whole?.cpu),
  row('Memory per open test', 'MB', (own) => own.memory),
  row('That test as native steps', 'ms', (own) => (own.steps ?? own.whole)?.wall),
  row('Tests with the cores full', 'a minute', (own) => own.rate),
  row('A cold load', 'ms', (own) => own.load?.wall),
  row('A screenshot', 'ms', (own) => own.screenshot?.wall),
];

const line = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const [, ...others] = Object.keys(results);
console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Chromium ${results.Chromium.version}\n`);
line('', 'Tine', ...others);
line('---', '--:', ...others.map(() => '--:'));
for (const { title, unit, figures } of rows) {
  const gain = (figure) => (unit === 'a minute' ? figures.Tine / figure : figure / figures.Tine).toFixed(1);
  const show = (figure) => (figure ? `${format(figure)} ${unit} (${gain(figure)}x)` : '');
  line(title, `${format(figures.Tine)} ${unit}`, ...others.map((name) => show(figures[name])));
}

console.log('\nMilliseconds in Tine, and in Chromium:\n');
line('Elements', ...SIZES);
line('---', ...SIZES.map(() => '--:'));
for (const [index, [name]] of results.Tine.workloads[0].entries()) {
  line(name, ...SIZES.map((_, size) => [results.Tine, results.Chromium].map((own) => own.workloads[size][index][1].toFixed(1)).join(' / ')));
}

if (options.chart) fs.writeFileSync(options.chart, drawChart(rows.slice(0, 4)));
process.exit(0);
