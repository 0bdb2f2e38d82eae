// What pages see of readable streams.

/** @type {(stream: any) => Readable} Throws for anything but a ReadableStream. */
let readableOf;
/** @type {(value: object) => boolean} */
let isReadableStream;

class ReadableStream {
  #stream = new Readable();

  static {
    readableOf = (stream) => stream.#stream;
    isReadableStream = (value) => #stream in value;
  }

  /** @param {any} [source] @param {any} [strategy] */
  constructor(source = undefined, strategy = undefined) {
    if (source === INTERNAL) {
      this.#stream = strategy;
      return;
    }
    if (source === null) throw new TypeError('The underlying source must be an object');
    const [queuing, methods] = [readStrategy(strategy), toDictionary(source)];
    const { autoAllocateChunkSize } = methods;
    const chunkSize = autoAllocateChunkSize === undefined ? undefined : toCount(autoAllocateChunkSize);
    const [cancel, pull, start] = ['cancel', 'pull', 'start'].map((name) => toMethod(methods, name));
    const [{ type }, algorithms] = [methods, { start, pull: toAlgorithm(pull), cancel: toAlgorithm(cancel) }];
    if (type === undefined) {
      void new ChunkSupply(this.#stream, algorithms, queuing.complete(1));
      return;
    }
    if (`${type}` !== 'bytes' || chunkSize === 0) throw new TypeError('The type must be "bytes", and autoAllocateChunkSize positive');
    if (queuing.hasSize) throw new RangeError('The strategy of a byte stream cannot have a size');
    new ByteSupply(this.#stream, algorithms, queuing.complete(0).highWaterMark, chunkSize).begin();
  }

  /** @param {unknown} iterable */
  static from(iterable) { return new ReadableStream(INTERNAL, fromIterable(iterable)); }

  get locked() { return this.#stream.reader !== undefined; }

  cancel(reason = undefined) {
    return promised(() => (this.#stream.reader ? rejected(new TypeError('The ReadableStream is locked')) : this.#stream.cancel(reason)));
  }

  getReader(options = undefined) {
    const { mode } = toDictionary(options);
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== 'byob') throw new TypeError('The mode must be "byob"');
    return new ReadableStreamBYOBReader(this);
  }

  /** @param {unknown} pair */
  pipeThrough(pair, options = undefined) {
    const [source, sides] = [this.#stream, toDictionary(pair)];
    const { readable } = sides;
    readableOf(readable);
    upon(pipe(source, writableOf(sides.writable), readPipeOptions(options)), undefined, ignore);
    return readable;
  }

  /** @param {unknown} target */
  pipeTo(target, options = undefined) { return promised(() => pipe(this.#stream, writableOf(target), readPipeOptions(options))); }
  tee() { return tee(this.#stream); }
  values(options = undefined) { return new StreamIterator(this.#stream, Boolean(toDictionary(options).preventCancel)); }
}

/** @param {(request: ReadRequest) => void} read */
const readResult = (read) => new NativePromise((resolve, reject) => read({
  chunk: (value) => resolve({ value, done: false }),
  close: (value) => resolve({ value, done: true }),
  error: reject,
}));

class ReadableStreamDefaultReader {
  #reader;
  /** @param {ReadableStream} stream */
  constructor(stream) { this.#reader = new Reader(readableOf(stream)); }
  get closed() { return promised(() => this.#reader.closed.promise); }
  cancel(reason = undefined) { return promised(() => this.#reader.owned.cancel(reason)); }
  read() { return readResult((request) => this.#reader.read(request)); }
  releaseLock() { this.#reader.release(); }
}

class ReadableStreamBYOBReader {
  #reader;
  /** @param {ReadableStream} stream */
  constructor(stream) { this.#reader = new Reader(readableOf(stream), true); }
  get closed() { return promised(() => this.#reader.closed.promise); }
  cancel(reason = undefined) { return promised(() => this.#reader.owned.cancel(reason)); }
  releaseLock() { this.#reader.release(); }

  /** @param {unknown} view */
  read(view, options = undefined) {
    return readResult((request) => {
      requireFilledView(view);
      const minimum = toCount(toDictionary(options).min ?? 1);
      if (!minimum) throw new TypeError('min must be positive');
      if (minimum * (constructorOf(view).BYTES_PER_ELEMENT ?? 1) > view.byteLength) throw new RangeError('min is larger than the view');
      this.#reader.readInto(view, minimum, request);
    });
  }
}

class ReadableStreamDefaultController {
  #supply;
  /** @param {[symbol, ChunkSupply]} parameters */
  constructor(...[key, supply]) {
    requireInternal(key);
    this.#supply = supply;
  }

  get desiredSize() { return this.#supply.desiredSize; }
  error(error = undefined) { this.#supply.fail(error); }

  close() {
    this.#supply.requireOpen();
    this.#supply.close();
  }

  enqueue(chunk = undefined) {
    this.#supply.requireOpen();
    this.#supply.enqueue(chunk);
  }
}

class ReadableByteStreamController {
  #bytes;
  /** @param {[symbol, ByteSupply]} parameters */
  constructor(...[key, supply]) {
    requireInternal(key);
    this.#bytes = supply;
  }

  get byobRequest() { return this.#bytes.request?.object ?? null; }
  get desiredSize() { return this.#bytes.desiredSize; }
  error(error = undefined) { this.#bytes.fail(error); }

  close() {
    this.#bytes.requireOpen();
    this.#bytes.close();
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    requireFilledView(chunk);
    this.#bytes.requireOpen();
    this.#bytes.enqueue(chunk);
  }
}

class ReadableStreamBYOBRequest {
  #request;
  /** @param {[symbol, { supply?: ByteSupply, view: Uint8Array | null }]} parameters */
  constructor(...[key, request]) {
    requireInternal(key);
    this.#request = request;
  }

  /** @param {ArrayBufferView | null} view */
  #supplyFor(view) {
    const { supply } = this.#request;
    if (!supply || !ArrayBuffer.isView(view) || Reflect.get(view.buffer, 'detached')) throw new TypeError('The request or its buffer is no longer valid');
    return supply;
  }

  get view() { return this.#request.view; }
  /** @param {unknown} count */
  respond(count) { this.#supplyFor(this.#request.view).respond(toCount(count)); }
  /** @param {ArrayBufferView} view */
  respondWithNewView(view) { this.#supplyFor(view).respond(view.byteLength, view); }
}
