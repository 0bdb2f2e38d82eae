// WritableStream, its writer and its controller.

/** @typedef {{ start?: (controller: any) => any, write?: (chunk: any, controller: any) => Promise<any>, close?: () => Promise<any>, abort?: (reason: any) => Promise<any> }} Sink */

const END_OF_WRITES = Symbol('close');

class Writable {
  /** @type {'writable' | 'erroring' | 'errored' | 'closed'} */
  state = 'writable';
  /** @type {unknown} */
  storedError;
  /** @type {Writer | undefined} */
  writer;
  hasBackpressure = false;
  abortController = new AbortController();
  /** @type {Queue<unknown>} */
  #queue = new Queue();
  /** @type {Queue<Deferred>} */
  #writes = new Queue();
  /** @type {Deferred | undefined} */
  #closing;
  #isStarted = false;
  #isBusy = false;
  /** @type {{ done: Deferred, reason: unknown, wasErroring: boolean } | undefined} */
  #aborting;
  #controller = new WritableStreamDefaultController(INTERNAL, this);

  /** @param {Sink} sink @param {Strategy} strategy */
  constructor(sink, strategy) {
    this.sink = sink;
    this.strategy = strategy;
    this.#updateBackpressure();
    const begin = (/** @type {(error: unknown) => void} */ next) => (/** @type {unknown} */ error) => {
      this.#isStarted = true;
      next(error);
    };
    upon(resolved(sink.start?.(this.#controller)), begin(() => this.#advance()), begin((error) => this.#handleRejection(error)));
  }

  get isCloseQueued() { return this.#closing !== undefined; }
  get hasEnded() { return this.state === 'closed' || this.state === 'errored'; }

  get desiredSize() {
    if (this.state === 'writable') return this.strategy.highWaterMark - this.#queue.totalSize;
    return this.state === 'closed' ? 0 : null;
  }

  #updateBackpressure() {
    const isFull = Number(this.desiredSize) <= 0;
    if (this.isCloseQueued || this.state !== 'writable' || isFull === this.hasBackpressure) return;
    this.hasBackpressure = isFull;
    if (this.writer) this.writer.ready = isFull ? new Deferred() : this.writer.ready.resolve();
  }

  /** @param {unknown} reason */
  abort(reason) {
    if (!this.hasEnded) this.abortController.abort(reason);
    if (this.hasEnded) return resolved();
    if (this.#aborting) return this.#aborting.done.promise;
    const [done, wasErroring] = [new Deferred(), this.state === 'erroring'];
    this.#aborting = { done, reason: wasErroring ? undefined : reason, wasErroring };
    this.fail(reason);
    return done.promise;
  }

  close() {
    if (this.hasEnded || this.isCloseQueued) return rejected(new TypeError('The stream is closing, closed or errored'));
    const { promise } = this.#closing = new Deferred();
    if (this.hasBackpressure && this.state === 'writable') this.writer?.ready.resolve();
    this.#queue.push(END_OF_WRITES);
    this.#advance();
    return promise;
  }

  /** @param {unknown} chunk */
  write(chunk) {
    const { writer } = this;
    let size = 1;
    try {
      if (this.sink.write) size = this.strategy.size(chunk);
    } catch (error) {
      this.fail(error);
    }
    if (writer !== this.writer) return rejected(new TypeError('The writer has been released'));
    if (this.state !== 'errored' && (this.isCloseQueued || this.state === 'closed')) return rejected(new TypeError('The stream is closing or closed'));
    if (this.state !== 'writable') return rejected(this.storedError);
    const written = new Deferred();
    this.#writes.push(written);
    try {
      this.#queue.push(chunk, size);
    } catch (error) {
      this.fail(error);
      return written.promise;
    }
    this.#updateBackpressure();
    this.#advance();
    return written.promise;
  }

  /** Starts erroring, unless the stream has. @param {unknown} error */
  fail(error) {
    if (this.state !== 'writable') return;
    [this.state, this.storedError] = ['erroring', error];
    if (this.writer) this.writer.ready = this.writer.ready.failQuietly(error);
    if (!this.#isBusy && this.#isStarted) this.#finishErroring();
  }

  /** @param {unknown} error */
  #handleRejection(error) {
    if (this.state === 'writable') this.fail(error); else this.#finishErroring();
  }

  #finishErroring() {
    const [aborting, { abort }, error] = [this.#aborting, this.sink, this.storedError];
    [this.state, this.#aborting, this.sink] = ['errored', undefined, {}];
    this.#queue.takeAll();
    for (const written of this.#writes.takeAll()) written.reject(error);
    const end = () => {
      this.#closing?.reject(error);
      this.#closing = undefined;
      if (this.writer) this.writer.closed = this.writer.closed.failQuietly(error);
    };
    if (!aborting || aborting.wasErroring) {
      aborting?.done.reject(error);
      return end();
    }
    return upon(abort?.(aborting.reason) ?? resolved(), () => {
      aborting.done.resolve();
      end();
    }, (failure) => {
      aborting.done.reject(failure);
      end();
    });
  }

  #advance() {
    if (!this.#isStarted || this.#isBusy) return;
    if (this.state === 'erroring') this.#finishErroring();
    else if (this.#queue.length && this.#queue.first === END_OF_WRITES) this.#closeSink();
    else if (this.#queue.length) this.#writeToSink();
  }

  #writeToSink() {
    const written = this.#writes.shift();
    this.#isBusy = true;
    upon(this.sink.write?.(this.#queue.first, this.#controller) ?? resolved(), () => {
      this.#isBusy = false;
      written.resolve();
      this.#queue.shift();
      this.#updateBackpressure();
      this.#advance();
    }, (error) => {
      this.#isBusy = false;
      written.reject(error);
      this.#handleRejection(error);
    });
  }

  #closeSink() {
    const [closing, { close }] = [this.#closing, this.sink];
    [this.#isBusy, this.sink] = [true, {}];
    this.#queue.shift();
    const settle = () => {
      const aborting = this.#aborting;
      [this.#isBusy, this.#closing, this.#aborting] = [false, undefined, undefined];
      return aborting;
    };
    upon(close?.() ?? resolved(), () => {
      closing?.resolve();
      settle()?.done.resolve();
      [this.state, this.storedError] = ['closed', undefined];
      this.writer?.closed.resolve();
    }, (error) => {
      closing?.reject(error);
      settle()?.done.reject(error);
      this.#handleRejection(error);
    });
  }
}

class Writer {
  ready = new Deferred();
  closed = new Deferred();
  /** @type {Writable | undefined} */
  stream;

  /** @param {Writable} stream */
  constructor(stream) {
    if (stream.writer) throw new TypeError('The WritableStream is locked to a writer');
    [this.stream, stream.writer] = [stream, this];
    if (stream.state === 'erroring' || stream.state === 'errored') this.ready.failQuietly(stream.storedError);
    else if (stream.state === 'closed' || stream.isCloseQueued || !stream.hasBackpressure) this.ready.resolve();
    if (stream.state === 'closed') this.closed.resolve();
    if (stream.state === 'errored') this.closed.failQuietly(stream.storedError);
  }

  get owned() {
    if (!this.stream) throw new TypeError('The writer has been released');
    return this.stream;
  }

  release() {
    if (!this.stream) return;
    const error = new TypeError('The writer has been released');
    [this.ready, this.closed] = [this.ready.failQuietly(error), this.closed.failQuietly(error)];
    this.stream = this.stream.writer = undefined;
  }
}

/** @type {(stream: any) => Writable} Throws for anything but a WritableStream. */
let writableOf;
/** @type {(value: object) => boolean} */
let isWritableStream;

class WritableStream {
  #stream;
  
  static {
    writableOf = (stream) => stream.#stream;
    isWritableStream = (value) => #stream in value;
  }

  /** @param {any} [sink] @param {any} [strategy] */
  constructor(sink = undefined, strategy = undefined) {
    if (sink === INTERNAL) {
      this.#stream = /** @type {Writable} */ (strategy);
      return;
    }
    if (sink === null) throw new TypeError('The underlying sink must be an object');
    const [queuing, methods] = [readStrategy(strategy), toDictionary(sink)];
    const [abort, close, start] = ['abort', 'close', 'start'].map((name) => toMethod(methods, name));
    const [{ type }, write] = [methods, toMethod(methods, 'write')];
    if (type !== undefined) throw new RangeError('A WritableStream has no type');
    this.#stream = new Writable({ start, write: toAlgorithm(write), close: toAlgorithm(close), abort: toAlgorithm(abort) }, queuing.complete(1));
  }

  get #unlocked() {
    if (this.#stream.writer) throw new TypeError('The WritableStream is locked to a writer');
    return this.#stream;
  }

  get locked() { return this.#stream.writer !== undefined; }
  abort(reason = undefined) { return promised(() => this.#unlocked.abort(reason)); }
  close() { return promised(() => this.#unlocked.close()); }
  getWriter() { return new WritableStreamDefaultWriter(this); }
}

class WritableStreamDefaultWriter {
  #writer;
  /** @param {WritableStream} stream */
  constructor(stream) { this.#writer = new Writer(writableOf(stream)); }
  get closed() { return promised(() => this.#writer.closed.promise); }
  get desiredSize() { return this.#writer.owned.desiredSize; }
  get ready() { return promised(() => this.#writer.ready.promise); }
  abort(reason = undefined) { return promised(() => this.#writer.owned.abort(reason)); }
  close() { return promised(() => this.#writer.owned.close()); }
  releaseLock() { this.#writer.release(); }
  write(chunk = undefined) { return promised(() => this.#writer.owned.write(chunk)); }
}

class WritableStreamDefaultController {
  #stream;
  /** @param {[symbol, Writable]} parameters */
  constructor(...[key, stream]) {
    requireInternal(key);
    this.#stream = stream;
  }

  get signal() { return this.#stream.abortController.signal; }
  error(error = undefined) { this.#stream.fail(error); }
}
