// Gives the classes the shape of Web interfaces, and offers the engine what it needs of streams.

/** @type {Record<string, Function>} */
const interfaces = {
  ByteLengthQueuingStrategy, CountQueuingStrategy, ReadableByteStreamController, ReadableStream, ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest, ReadableStreamDefaultController, ReadableStreamDefaultReader, TransformStream,
  TransformStreamDefaultController, WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter,
};

for (const [name, { prototype }] of Object.entries({ ...interfaces, 'ReadableStream AsyncIterator': StreamIterator })) {
  for (const key of Object.getOwnPropertyNames(prototype)) Object.defineProperty(prototype, key, { enumerable: key !== 'constructor' });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}
Object.defineProperty(ReadableStream, 'from', { enumerable: true });
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, { value: ReadableStream.prototype.values, writable: true, configurable: true });
Object.setPrototypeOf(StreamIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype));
Reflect.deleteProperty(StreamIterator.prototype, 'constructor');

/* exported exports */
const exports = {
  getInterface: (/** @type {string} */ name) => interfaces[name],
  isReadable: isReadableStream,
  isStream,
  transferKind,
  sendStream,
  receiveStream,
  isDisturbed: (/** @type {unknown} */ stream) => readableOf(stream).isDisturbed,
  isLocked: (/** @type {unknown} */ stream) => readableOf(stream).reader !== undefined,
  tee: (/** @type {unknown} */ stream) => tee(readableOf(stream)),

  /** @param {() => Promise<Uint8Array | null>} next @param {() => void} cancel */
  createByteStream(next, cancel) {
    /** @type {ByteSupply} */
    const supply = new ByteSupply(new Readable(), {
      cancel: toAlgorithm(cancel),
      pull: () => upon(next(), (chunk) => {
        if (chunk) return supply.enqueue(chunk);
        supply.close();
        return supply.pending.length ? supply.respond(0) : undefined;
      }),
    }).begin();
    return new ReadableStream(INTERNAL, supply.stream);
  },

  /** @param {unknown} stream */
  async readAll(stream) {
    const [reader, chunks] = [new Reader(readableOf(stream)), /** @type {Uint8Array[]} */ ([])];
    for (;;) {
      const { value, done } = await readResult((request) => reader.read(request));
      if (done) return chunks;
      if (!(value instanceof Uint8Array)) throw new TypeError('A body must consist of Uint8Arrays');
      chunks.push(value);
    }
  },

  /** @param {(...chunk: unknown[]) => unknown} step */
  createTransform(step) {
    const pass = (/** @type {any} */ output, /** @type {TransformStreamDefaultController} */ controller) => output === undefined || controller.enqueue(output);
    return new TransformStream({
      transform: (/** @type {unknown} */ chunk, /** @type {any} */ controller) => pass(step(chunk), controller),
      flush: (/** @type {any} */ controller) => pass(step(), controller),
    });
  },
};
