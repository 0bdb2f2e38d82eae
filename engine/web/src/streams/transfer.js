// Streams that cross realms and threads through a message port: https://streams.spec.whatwg.org/#transferrable-streams

/** @typedef {{ type: 'chunk' | 'pull' | 'close' | 'error', value?: unknown }} StreamMessage */

/** Sends a stream's last message. @param {MessagePort} port @param {StreamMessage} message */
function sendLast(port, message) {
  try {
    sendOrFail(port, message);
  } finally {
    port.close();
  }
}

/** If a message cannot be cloned, the other side gets the error instead. @param {MessagePort} port @param {StreamMessage} message */
function sendOrFail(port, message) {
  try {
    port.postMessage(message);
  } catch (error) {
    port.postMessage({ type: 'error', value: error });
    port.close();
    throw error;
  }
}

/** @param {MessagePort} port @param {(message: StreamMessage) => void} receive */
function listen(port, receive) {
  port.addEventListener('message', ({ data }) => receive(data));
  port.addEventListener('messageerror', () => {
    const message = /** @type {const} */ ({ type: 'error', value: new DOMException('A chunk could not be cloned.', 'DataCloneError') });
    sendLast(port, message);
    receive(message);
  });
  port.start();
}

/** @param {MessagePort} port */
function readableFromPort(port) {
  const stream = new Readable();
  const supply = new ChunkSupply(stream, {
    start: ignore,
    pull: toAlgorithm(() => port.postMessage({ type: 'pull' })),
    cancel: toAlgorithm((value) => sendLast(port, { type: 'error', value })),
  }, { highWaterMark: 0, size: sizeOfOne });
  listen(port, ({ type, value }) => {
    if (type === 'chunk') return supply.enqueue(value);
    if (type === 'close') supply.close(); else supply.fail(value);
    return port.close();
  });
  return stream;
}

/** @param {MessagePort} port */
function writableFromPort(port) {
  let wanted = new Deferred();
  const stream = new Writable({
    start: ignore,
    write: (value) => upon(wanted.promise, () => {
      wanted = new Deferred();
      sendOrFail(port, { type: 'chunk', value });
    }),
    close: toAlgorithm(() => sendLast(port, { type: 'close' })),
    abort: toAlgorithm((value) => sendLast(port, { type: 'error', value })),
  }, { highWaterMark: 1, size: sizeOfOne });
  listen(port, ({ type, value }) => {
    if (type === 'error') stream.fail(value);
    wanted.resolve();
  });
  return stream;
}

/** The streams that travel for an object: itself, or the sides of a transform. @param {any} object @returns {(Readable | Writable)[]} */
function travellersOf(object) {
  if (isReadableStream(object)) return [readableOf(object)];
  if (isWritableStream(object)) return [writableOf(object)];
  return sidesOf(object).flatMap(travellersOf);
}

/** The name of a stream's interface, unless it is locked. @param {object} object */
function transferKind(object) {
  const travellers = travellersOf(object);
  if (travellers.some((stream) => stream instanceof Readable ? stream.reader : stream.writer)) return undefined;
  if (travellers.length === 1) return travellers[0] instanceof Readable ? 'ReadableStream' : 'WritableStream';
  return travellers.length ? 'TransformStream' : undefined;
}

/** @param {object} object @param {MessagePort[]} ports */
function sendStream(object, ports) {
  travellersOf(object).forEach((stream, index) => {
    const options = readPipeOptions(undefined);
    const done = stream instanceof Readable ? pipe(stream, writableFromPort(ports[index]), options) : pipe(readableFromPort(ports[index]), stream, options);
    upon(done, undefined, ignore);
  });
}

/** @param {string} kind @param {MessagePort[]} ports @returns {object} */
function receiveStream(kind, [first, second]) {
  if (kind === 'ReadableStream') return new ReadableStream(INTERNAL, readableFromPort(first));
  if (kind === 'WritableStream') return new WritableStream(INTERNAL, writableFromPort(first));
  return new TransformStream(INTERNAL, receiveStream('ReadableStream', [first]), receiveStream('WritableStream', [second]));
}

/** @param {object} object */
const isStream = (object) => travellersOf(object).length > 0;
