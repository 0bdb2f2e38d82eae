// What a page shares with its workers instead of copying it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';

const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
const ADDING_MODULE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 7, 1, 96, 2, 127, 127, 1, 127, 3, 2, 1, 0, 7, 7, 1, 3, 97, 100, 100, 0, 0, 10, 9, 1, 7, 0, 32, 0, 32, 1, 106, 11];

const PAGE = `<!doctype html><script>
  inWorker = (job, data) => new Promise((resolve) => {
    const worker = new Worker(URL.createObjectURL(new Blob([\`onmessage = ({ data }) => postMessage((\${job})(data))\`])));
    worker.onmessage = (event) => resolve(event.data);
    worker.postMessage(data);
  });
  createMemory = () => new WebAssembly.Memory({ initial: 1, maximum: 3, shared: true });
</script>`;

const fixture = useBrowser({ routes: {
  '/plain': PAGE,
  '/isolated': (_, response) => response.writeHead(200, { ...ISOLATION, 'content-type': 'text/html' }).end(PAGE),
} });

async function evaluateAt(t, path, expression) {
  const page = await fixture.newPage(t);
  await page.goto(fixture.site.origin + path);
  return page.evaluate(expression);
}

test('a compiled module runs in a worker', async (t) => {
  const module = `new WebAssembly.Module(Uint8Array.of(${ADDING_MODULE}))`;
  assert.equal(await evaluateAt(t, '/plain', `inWorker((module) => new WebAssembly.Instance(module).exports.add(2, 3), ${module})`), 5);
});

test('a worker waits on a shared buffer, and sees what the page writes', async (t) => {
  assert.equal(await evaluateAt(t, '/isolated', `{
    const cells = new Int32Array(new SharedArrayBuffer(16), 4, 2);
    setTimeout(() => [Atomics.store(cells, 0, 20), Atomics.notify(cells, 0)], 100);
    inWorker((cells) => [Atomics.wait(cells, 0, 0), cells[1] = cells[0] + cells.length], cells).then(() => cells[1]);
  }`), 22);
});

test('a shared memory grows for both sides', async (t) => {
  assert.equal(await evaluateAt(t, '/isolated', `{
    const memory = createMemory();
    inWorker((memory) => [memory.grow(1), new Uint8Array(memory.buffer)[70000] = 9], memory).then(() => new Uint8Array(memory.buffer)[70000]);
  }`), 9);
});

test('memory is shared only under isolation', async (t) => {
  assert.equal(await evaluateAt(t, '/plain', 'inWorker(() => {}, createMemory()).catch((error) => error.name)'), 'DataCloneError');
});
