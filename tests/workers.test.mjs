// Workers as clients see them, and across a fork.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isChromium, useBrowser } from './lib/browser.mjs';
import { evaluateInFork } from './lib/cdp.mjs';
import { startTine } from './lib/tine.mjs';

const PAGE = `<!doctype html><script>
  navigator.serviceWorker.register('/service.js');
  controlled = navigator.serviceWorker.controller ?? new Promise((resolve) => { navigator.serviceWorker.oncontrollerchange = resolve; });
  ask = async (path) => (await controlled, (await fetch(path)).text());
  first = ask('/count');
  const { port } = new SharedWorker('/shared.js');
  askShared = () => new Promise((resolve) => { port.onmessage = (event) => resolve(event.data); port.postMessage(0); });
  askShared();
</script>`;

const SERVICE = `let count = 0;
  oninstall = (event) => event.waitUntil(caches.open('shell').then((cache) => cache.add('/data')));
  onactivate = (event) => event.waitUntil(clients.claim());
  const answers = { '/count': () => new Response(++count), '/cached': () => caches.match('/data'), '/relayed': () => fetch('/data') };
  onfetch = (event) => { const answer = answers[new URL(event.request.url).pathname]; if (answer) event.respondWith(answer()); };`;

let edition = 0;
const browser = useBrowser({ routes: {
  '/': PAGE,
  '/data': 'from the server',
  '/service.js': SERVICE,
  '/shared.js': 'let count = 0; onconnect = ({ source }) => { source.onmessage = () => source.postMessage(++count); };',
  '/outer.js': 'inner = new Worker("inner.js"); inner.onmessage = ({ data }) => postMessage(data); onmessage = () => inner.postMessage(0);',
  '/inner.js': 'fetch("/data").then((response) => response.text()).then(console.log); onmessage = () => postMessage(navigator.onLine);',
  '/importer.js': 'importScripts("edition.js")',
  '/edition.js': (_, response) => response.writeHead(200, { 'content-type': 'text/javascript' }).end(`// ${edition}`),
} });

async function open(t, options) {
  const page = await browser.newPage(t, options);
  await page.goto(browser.site.origin);
  return page;
}

test('a response says that a service worker gave it, and the client can reach that worker', async (t) => {
  const page = await open(t);
  await page.evaluate('first');
  for (const [path, isFromWorker] of [['/count', true], ['/data', false]]) {
    const [response] = await Promise.all([page.waitForResponse(`**${path}`), page.evaluate((path) => ask(path), path)]);
    assert.equal(response.fromServiceWorker(), isFromWorker);
  }
  assert.equal(await page.context().serviceWorkers()[0].evaluate('count'), 2);
});

test("a worker's own requests follow the context's routes and connection, and not the page's", async (t) => {
  const page = await open(t);
  await page.evaluate('first');
  await page.route('**/data', (route) => route.fulfill({ body: 'from the page' }));
  assert.equal(await page.evaluate('ask("/relayed")'), 'from the server');
  await page.context().setOffline(true);
  await assert.rejects(page.evaluate('ask("/relayed")'), /Failed to fetch/);
  assert.equal(await page.evaluate('ask("/cached")'), 'from the server');
  await page.context().route('**/data', (route) => route.fulfill({ body: 'from the context' }));
  assert.equal(await page.evaluate('ask("/relayed")'), 'from the context');
});

test('service workers can be blocked or bypassed', async (t) => {
  const blocked = await open(t, { serviceWorkers: 'block' });
  assert.deepEqual(await blocked.evaluate(() => navigator.serviceWorker.getRegistrations()), []);
  const page = await open(t);
  await page.evaluate('first');
  const session = await page.context().newCDPSession(page);
  await session.send('Network.enable');
  await session.send('Network.setBypassServiceWorker', { bypass: true });
  assert.equal(await page.evaluate('ask("/count")'), 'Not found');
});

test('an update notices that an import has changed', async (t) => {
  const page = await open(t);
  const registration = await page.evaluateHandle(async () => {
    const own = await navigator.serviceWorker.register('/importer.js', { scope: '/other/' });
    while (!own.active) await new Promise(requestAnimationFrame);
    return own;
  });
  const findsUpdate = () => registration.evaluate(async (own) => Boolean((await own.update()).installing));
  assert.equal(await findsUpdate(), false);
  edition++;
  assert.equal(await findsUpdate(), true);
});

test('service and shared workers go on in each fork, with their state and caches', { skip: isChromium }, async (t) => {
  const tine = await startTine(['--prepare', `${browser.site.origin}/`]);
  t.after(tine.stop);
  const script = 'Promise.all([ask("/count"), ask("/cached"), ask("/relayed"), askShared()])';
  for (let i = 0; i < 3; i++) assert.deepEqual(await evaluateInFork(tine.endpoint, script), ['2', 'from the server', 'from the server', 2]);
});

test("a worker's worker is routed, heard and listed until it ends", async (t) => {
  const page = await browser.newPage(t, { serviceWorkers: 'block' });
  await page.goto(`${browser.site.origin}/data`);
  await page.route('**/data', (route) => route.fulfill({ body: 'routed' }));
  const [message] = await Promise.all([page.waitForEvent('console'), page.evaluate('void (outer = new Worker("outer.js"))')]);
  assert.equal(message.text(), 'routed');
  const [outer, inner] = page.workers();
  assert.equal(await inner.evaluate('location.pathname'), '/inner.js');
  await Promise.all([inner.waitForEvent('close'), outer.evaluate('inner.terminate()')]);
});

test('running workers know when the page is offline', async (t) => {
  const page = await browser.newPage(t);
  await page.goto(`${browser.site.origin}/data`);
  await page.evaluate('void (workers = [new Worker("inner.js"), new Worker("outer.js")])');
  const ask = () => page.evaluate(() => Promise.all(workers.map((worker) => new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(0);
  }))));
  assert.deepEqual(await ask(), [true, true]);
  await page.context().setOffline(true);
  assert.deepEqual(await ask(), [false, false]);
});
