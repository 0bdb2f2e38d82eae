// What a fork inherits from its template, and what it keeps to itself.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { WebSocketServer } from 'ws';
import { connectToPage, evaluateInFork } from './lib/cdp.mjs';
import { serveSite } from './lib/site.mjs';
import { processTree, startTine } from './lib/tine.mjs';

const ADDING_MODULE = '0,97,115,109,1,0,0,0,1,7,1,96,2,127,127,1,127,3,2,1,0,7,7,1,3,97,100,100,0,0,10,9,1,7,0,32,0,32,1,106,11';

const PAGE = `<!doctype html><title>booted</title><iframe srcdoc="<p>"></iframe><script>
  drawn = Math.random() + frames[0].Math.random();
  localStorage.owner = document.cookie = 'owner=template';
  alarm = new Promise((resolve) => setTimeout(() => resolve(window.rang = true), 1400));
  written = fetch('/write', { method: 'POST' }).then((response) => response.text());
  polled = fetch('/poll').then((response) => response.text());

  database = new Promise((resolve) => Object.assign(indexedDB.open('visits'), {
    onupgradeneeded: ({ target }) => target.result.createObjectStore('visits', { autoIncrement: true }).add('template'),
    onsuccess: ({ target }) => resolve(target.result),
  }));
  visit = (db) => new Promise((resolve) => {
    db.transaction('visits', 'readwrite').objectStore('visits').add('fork').onsuccess = ({ target }) => resolve(target.result);
  });

  const worker = new Worker('/worker.js');
  ask = (question) => new Promise((resolve) => { worker.onmessage = (event) => resolve(event.data); worker.postMessage(question); });
  ask('count');

  [silent, talkative] = [0, 1].map(() => new WebSocket('/socket'));
  talkative.onopen = () => talkative.send('hello');
  talkativeClosed = new Promise((resolve) => { talkative.onclose = (event) => resolve(event.code); });
  greetings = [];
  silent.onmessage = (event) => greetings.push(event.data);
  silent.onclose = () => greetings.push('closed');
</script>`;

const WORKER = `let count = 0;
  onmessage = async ({ data }) => postMessage(data === 'count' ? ++count : data === 'random' ? Math.random()
    : (await WebAssembly.instantiate(new Uint8Array([${ADDING_MODULE}]))).instance.exports.add(2, 3));`;

let [writes, polls] = [0, 0];
let site;
let tine;
const inFork = (expression) => evaluateInFork(tine.endpoint, expression);
const inForks = (count, expression) => Promise.all(Array.from({ length: count }, () => inFork(expression)));

before(async () => {
  site = await serveSite({ routes: {
    '/': PAGE,
    '/worker.js': WORKER,
    '/write': (_, response) => setTimeout(() => response.end(String(++writes)), 1100),
    '/poll': (_, response) => polls++ && response.end('news'),
  } });
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.on('error', () => {}).send('welcome'));
  tine = await startTine(['--prepare', `${site.origin}/`]);
});

after(() => Promise.all([tine.stop(), site.close()]));

test('the freeze waits for a write, which no fork repeats', async () => {
  assert.deepEqual(await inForks(5, 'written'), Array(5).fill('1'));
  assert.equal(writes, 1);
});

test('a GET that was pending is sent again by forks, and not by spares', async () => {
  await sleep(200);
  const pollsSoFar = polls;
  await sleep(200);
  assert.equal(polls, pollsSoFar);
  assert.equal(await inFork('polled'), 'news');
});

test('a fork keeps its changes to itself', async () => {
  await inFork("document.title = localStorage.owner = document.cookie = 'owner=fork'");
  assert.deepEqual(await inFork('[document.title, localStorage.owner, document.cookie]'), ['booted', 'owner=template', 'owner=template']);
});

test('forks share what was drawn while booting, and draw anew in every realm', async () => {
  const draws = await inForks(4, "ask('random').then((own) => [drawn, own, Math.random(), frames[0].Math.random(), crypto.randomUUID()])");
  assert.equal(new Set(draws.flat()).size, 1 + 4 * 4);
});

test('timers stand still until the hand-over, and both clocks are current', async () => {
  await sleep(500);
  const [rang, date, performanceDate] = await inFork('[window.rang === true, Date.now(), performance.timeOrigin + performance.now()]');
  assert.equal(rang, false);
  assert.ok(Math.abs(date - Date.now()) < 1000 && Math.abs(performanceDate - date) < 50);
  assert.equal(await inFork('alarm'), true);
});

test('a worker goes on with its state, and can still compile WebAssembly', async () => {
  assert.deepEqual(await inForks(3, "ask('count')"), [2, 2, 2]);
  assert.equal(await inFork("ask('add')"), 5);
});

test('each fork has its own copy of IndexedDB, and the open connection', async () => {
  assert.deepEqual(await inForks(3, 'database.then(visit)'), [2, 2, 2]);
});

test('a socket is dialled again unnoticed, unless the page has sent on it', async () => {
  const page = await connectToPage(tine.endpoint);
  assert.equal(await page.evaluate('talkativeClosed'), 1006);
  await expect.poll(() => page.evaluate('greetings')).toEqual(['welcome', 'welcome']);
  page.close();
});

for (const [how, leave] of [['hangs up', (socket) => socket.terminate()], ['closes politely', (socket) => socket.close()]]) {
  test(`a runaway script ends when its client ${how}`, async () => {
    await sleep(300);
    const idle = processTree(tine.pid).length;
    const page = await connectToPage(tine.endpoint);
    page.evaluate('for (;;);');
    assert.equal(await inFork('6 * 7'), 42);
    leave(page.socket);
    await once(page.socket, 'close');
    await expect.poll(() => processTree(tine.pid).length).toBeLessThanOrEqual(idle);
  });
}

test('nodes that a page drops are freed, and those that it can reach keep their state', async () => {
  const page = await connectToPage(tine.endpoint);
  await page.send('Performance.enable', {}, page.sessionId);
  const countNodes = async () => {
    await page.send('HeapProfiler.collectGarbage', {}, page.sessionId);
    const { metrics } = await page.send('Performance.getMetrics', {}, page.sessionId);
    return metrics.find((metric) => metric.name === 'Nodes').value;
  };
  const initial = await countNodes();
  await page.evaluate(`for (let i = 0; i < 2000; i++) {
    const list = document.createElement('ul');
    list.innerHTML = '<li>a<li>b';
    list.lastChild.classList.note = i;
    list.addEventListener('ping', () => window.heard = list.lastChild.classList.note);
    window.kept = list.firstChild.firstChild;
  }`);
  assert.ok(await countNodes() - initial < 100);
  assert.equal(await page.evaluate("kept.dispatchEvent(new Event('ping', { bubbles: true })), heard"), 1999);
  page.close();
});
