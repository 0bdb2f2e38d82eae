// The state behind a ReadableStream, its reader and its default controller.

/** @typedef {{ chunk(chunk: any): void, close(chunk?: any): void, error(error: any): void }} ReadRequest */
/** @typedef {{ start?: (controller: any) => any, pull?: (controller: any) => Promise<any>, cancel?: (reason: any) => Promise<any> }} Source */

class Readable {
  /** @type {'readable' | 'closed' | 'errored'} */
  state = 'readable';
  /** @type {unknown} */
  storedError;
  isDisturbed = false;
  /** @type {Reader | undefined} */
  reader;
  /** @type {ChunkSupply | ByteSupply} Set by the supply's constructor. */
  supply = /** @type {any} */ (undefined);

  get waitingReads() { return this.reader?.requests.length ?? 0; }

  /** @param {unknown} reason */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state !== 'readable') return this.state === 'closed' ? resolved() : rejected(this.storedError);
    this.close();
    if (this.reader?.isByob) for (const request of this.reader.requests.takeAll()) request.close(undefined);
    return upon(this.supply.cancel(reason), ignore);
  }

  close() {
    this.state = 'closed';
    this.reader?.closed.resolve();
    if (this.reader && !this.reader.isByob) for (const request of this.reader.requests.takeAll()) request.close();
  }

  /** @param {unknown} error */
  fail(error) {
    [this.state, this.storedError] = ['errored', error];
    this.reader?.fail(error);
  }

  /** @param {unknown} chunk */
  fulfillRead(chunk, isDone = false) {
    const request = /** @type {Reader} */ (this.reader).requests.shift();
    if (isDone) request.close(chunk); else request.chunk(chunk);
  }
}

class Reader {
  closed = new Deferred();
  /** @type {Queue<ReadRequest>} */
  requests = new Queue();
  /** @type {Readable | undefined} */
  stream;

  /** @param {Readable} stream */
  constructor(stream, isByob = false) {
    if (stream.reader) throw new TypeError('The ReadableStream is locked to a reader');
    if (isByob && !(stream.supply instanceof ByteSupply)) throw new TypeError('A BYOB reader needs a byte stream');
    this.isByob = isByob;
    [this.stream, stream.reader] = [stream, this];
    if (stream.state === 'closed') this.closed.resolve();
    if (stream.state === 'errored') this.closed.failQuietly(stream.storedError);
  }

  get owned() {
    if (!this.stream) throw new TypeError('The reader has been released');
    return this.stream;
  }

  /** @param {ReadRequest} request */
  read(request) {
    const stream = this.owned;
    stream.isDisturbed = true;
    if (stream.state === 'closed') request.close();
    else if (stream.state === 'errored') request.error(stream.storedError);
    else stream.supply.read(request);
  }

  /** @param {ArrayBufferView} view @param {number} minimum @param {ReadRequest} request */
  readInto(view, minimum, request) {
    const stream = this.owned;
    stream.isDisturbed = true;
    if (stream.state === 'errored') request.error(stream.storedError);
    else /** @type {ByteSupply} */ (stream.supply).readInto(view, minimum, request);
  }

  /** @param {unknown} error */
  fail(error) {
    this.closed = this.closed.failQuietly(error);
    for (const request of this.requests.takeAll()) request.error(error);
  }

  release() {
    if (!this.stream) return;
    this.stream.supply.onRelease();
    this.stream = this.stream.reader = undefined;
    this.fail(new TypeError('The reader has been released'));
  }
}

/** What both kinds of controller share: asking the source for more at the right time. */
class Supply {
  /** @type {Queue<any>} */
  queue = new Queue();
  isClosing = false;
  #isStarted = false;
  #isPulling = false;
  #pullsAgain = false;
  /** @type {unknown} */
  controller;
  // Declared, so that assigning to them meets no setter of `Object.prototype`.
  stream;
  source;
  highWaterMark;

  /** @param {Readable} stream @param {Source} source @param {number} highWaterMark */
  constructor(stream, source, highWaterMark) {
    this.stream = stream;
    this.source = source;
    this.highWaterMark = highWaterMark;
    stream.supply = /** @type {any} */ (this);
  }

  /** @param {unknown} controller */
  start(controller) {
    this.controller = controller;
    upon(resolved(this.source.start?.(controller)), () => {
      this.#isStarted = true;
      this.pullIfNeeded();
    }, (error) => this.fail(error));
  }

  get queuedSize() { return this.queue.totalSize; }
  get isOpen() { return !this.isClosing && this.stream.state === 'readable'; }

  get desiredSize() {
    if (this.stream.state === 'readable') return this.highWaterMark - this.queuedSize;
    return this.stream.state === 'closed' ? 0 : null;
  }

  get wantsMore() { return this.isOpen && this.#isStarted && (this.stream.waitingReads > 0 || Number(this.desiredSize) > 0); }

  requireOpen() {
    if (!this.isOpen) throw new TypeError('The stream is closed or errored');
  }

  pullIfNeeded() {
    if (!this.wantsMore) return;
    this.#pullsAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    upon(this.source.pull?.(this.controller) ?? resolved(), () => {
      this.#isPulling = false;
      if (this.#pullsAgain) this.pullIfNeeded();
    }, (error) => this.fail(error));
  }

  afterDequeue() {
    if (this.isClosing && !this.queue.length) this.finish(); else this.pullIfNeeded();
  }

  finish() {
    this.source = {};
    this.stream.close();
  }

  discard() {
    this.queue.takeAll();
    this.source = {};
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.stream.state !== 'readable') return;
    this.discard();
    this.stream.fail(error);
  }

  /** @param {unknown} reason */
  cancel(reason) {
    const { cancel } = this.source;
    this.discard();
    return cancel?.(reason) ?? resolved();
  }

  onRelease() {}
}

class ChunkSupply extends Supply {
  /** @param {Readable} stream @param {Source} source @param {Strategy} strategy */
  constructor(stream, source, strategy = { highWaterMark: 1, size: () => 1 }) {
    super(stream, source, strategy.highWaterMark);
    this.sizeOf = strategy.size;
    this.start(new ReadableStreamDefaultController(INTERNAL, this));
  }

  /** @param {ReadRequest} request */
  read(request) {
    if (!this.queue.length) {
      this.stream.reader?.requests.push(request);
      return this.pullIfNeeded();
    }
    const chunk = this.queue.shift();
    this.afterDequeue();
    return request.chunk(chunk);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.stream.waitingReads) {
      this.stream.fulfillRead(chunk);
    } else {
      try {
        this.queue.push(chunk, this.sizeOf(chunk));
      } catch (error) {
        this.fail(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  close() {
    if (!this.isOpen) return;
    this.isClosing = true;
    if (!this.queue.length) this.finish();
  }
}
