// A bare CDP client, for what Playwright would hide.
import { once } from 'node:events';
import WebSocket from 'ws';

export async function connect(endpoint, options) {
  const socket = new WebSocket(endpoint, { perMessageDeflate: false, ...options });
  await once(socket, 'open');
  const waiting = new Map();
  let lastId = 0;
  socket.on('message', (data) => {
    const { id, result, error } = JSON.parse(data);
    if (error) waiting.get(id)?.reject(Object.assign(new Error(error.message), error));
    else waiting.get(id)?.resolve(result);
  });
  const send = (method, params, sessionId) => new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    socket.send(JSON.stringify({ id: lastId, method, params, sessionId }));
  });
  return { socket, send, close: () => socket.terminate() };
}

/** Connects, and attaches to the first page, or to a new one. */
export async function connectToPage(endpoint) {
  const connection = await connect(endpoint);
  const { targetInfos: [first] } = await connection.send('Target.getTargets');
  const { targetId } = first ?? await connection.send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await connection.send('Target.attachToTarget', { targetId, flatten: true });
  async function evaluate(expression) {
    const reply = await connection.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true }, sessionId);
    if (reply.exceptionDetails) throw new Error(reply.result.description);
    return reply.result.value;
  }
  return { ...connection, sessionId, evaluate };
}

export async function evaluateInFork(endpoint, expression) {
  const page = await connectToPage(endpoint);
  return page.evaluate(expression).finally(page.close);
}
