// A parameter of a CDP command does its work, or fails by its name.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectToPage } from './lib/cdp.mjs';
import { useTine } from './lib/tine.mjs';

async function usePage(t) {
  const { send, sessionId, evaluate, close } = await connectToPage((await useTine(t)).endpoint);
  t.after(close);
  return { evaluate, send: (method, params) => send(method, params, sessionId) };
}

test('a parameter that cannot be honoured fails, unless it asks for nothing', async (t) => {
  const { send, evaluate } = await usePage(t);
  await assert.rejects(send('Runtime.evaluate', { expression: 'a = 1', throwOnSideEffect: true }), /throwOnSideEffect in Runtime.evaluate/);
  assert.equal(await evaluate('typeof a'), 'undefined');
  await send('Runtime.evaluate', { expression: '1', throwOnSideEffect: false });
  const move = (pointerType) => send('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 1, y: 1, pointerType });
  await move('mouse');
  await assert.rejects(move('pen'), /pointerType/);
  await assert.rejects(send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false }), /flatten/);
  await assert.rejects(send('Browser.setDownloadBehavior', { behavior: 'alow' }), /no behavior alow/);
  const { windowId } = await send('Browser.getWindowForTarget');
  await assert.rejects(send('Browser.setWindowBounds', { windowId, bounds: { windowState: 'minimized' } }), /minimized/);
  await send('Browser.setWindowBounds', { windowId, bounds: { width: 321 } });
  assert.equal((await send('Browser.getWindowBounds', { windowId })).bounds.width, 321);
});

test('a key runs its editing commands, and a result has its preview', async (t) => {
  const { send, evaluate } = await usePage(t);
  await evaluate('document.body.innerHTML = "<input id=field value=ab>"; field.focus()');
  const press = (...commands) => send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'F1', commands });
  await press('SelectAll', 'Cut', 'Paste', 'paste');
  assert.equal(await evaluate('field.value'), 'abab');
  await assert.rejects(press('Transpose'), /Transpose/);
  const { result } = await send('Runtime.evaluate', { expression: '({ a: 1 })', generatePreview: true });
  assert.equal(result.preview.properties[0].name, 'a');
});

test('metrics come while the Performance domain is enabled', async (t) => {
  const { send, evaluate } = await usePage(t);
  const documents = async () => (await send('Performance.getMetrics')).metrics.find(({ name }) => name === 'Documents')?.value;
  await send('Performance.enable');
  await send('HeapProfiler.collectGarbage');
  const before = await documents();
  await evaluate('kept = new Document(); 0');
  assert.equal(await documents(), before + 1);
  await send('Performance.disable');
  assert.equal(await documents(), undefined);
});

test('an ARIA snapshot that is too deep is refused', async (t) => {
  const { send } = await usePage(t);
  await assert.rejects(send('LP.run', { steps: [{ expect: 'p', aria: `${'- '.repeat(50_000)}a` }] }), /nested 500 deep/);
});

test('one of CDP\'s permissions can stand for several of the web\'s', async (t) => {
  const { send, evaluate } = await usePage(t);
  await send('Browser.grantPermissions', { permissions: ['sensors'] });
  const query = (name) => evaluate(`navigator.permissions.query({ name: '${name}' }).then(({ state }) => state)`);
  assert.deepEqual([await query('gyroscope'), await query('accelerometer'), await query('midi')], ['granted', 'granted', 'denied']);
});
