// The controller of a byte stream, which can fill a reader's own buffers.

/**
 * @typedef {object} PendingRead
 * @property {ArrayBuffer} buffer
 * @property {number} capacity The buffer's length, which stays known after it has been transferred.
 * @property {number} offset
 * @property {number} length
 * @property {number} filled
 * @property {number} minimum
 * @property {number} elementSize
 * @property {any} View
 * @property {'default' | 'byob' | 'none'} reader
 */

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);

/** @param {ArrayBufferLike} buffer @returns {ArrayBuffer} */
const transferred = (buffer) => apply(ArrayBuffer.prototype.transferToFixedLength, buffer, []);

/** @param {ArrayBufferView} view */
const constructorOf = (view) => Reflect.get(globalThis, Reflect.get(typedArrayPrototype, Symbol.toStringTag, view) ?? 'DataView');

/** @param {ArrayBufferView} view */
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** @param {unknown} view @returns {asserts view is ArrayBufferView} */
function requireFilledView(view) {
  if (!ArrayBuffer.isView(view) || !view.buffer.byteLength || !view.byteLength) throw new TypeError('A view that is not empty is required');
}

class ByteSupply extends Supply {
  /** @type {PendingRead[]} */
  pending = [];
  #queuedBytes = 0;
  /** @type {{ supply?: ByteSupply, view: Uint8Array | null, object?: unknown } | undefined} */
  #request;

  /** @param {Readable} stream @param {Source} source @param {number} [chunkSize] */
  constructor(stream, source, highWaterMark = 0, chunkSize) {
    super(stream, source, highWaterMark);
    this.chunkSize = chunkSize;
  }

  begin() {
    this.start(new ReadableByteStreamController(INTERNAL, this));
    return this;
  }

  get queuedSize() { return this.#queuedBytes; }

  get request() {
    const [first] = this.pending;
    if (!this.#request && first) {
      this.#request = { supply: this, view: new Uint8Array(first.buffer, first.offset + first.filled, first.length - first.filled) };
      this.#request.object = new ReadableStreamBYOBRequest(INTERNAL, this.#request);
    }
    return this.#request;
  }

  #invalidateRequest() {
    if (this.#request) [this.#request.supply, this.#request.view] = [undefined, null];
    this.#request = undefined;
  }

  discard() {
    this.#invalidateRequest();
    [this.pending, this.#queuedBytes] = [[], 0];
    super.discard();
  }

  onRelease() {
    this.pending.length = Math.min(this.pending.length, 1);
    for (const read of this.pending) read.reader = 'none';
  }

  /** @param {Uint8Array} bytes */
  #push(bytes) {
    this.queue.push({ bytes });
    this.#queuedBytes += bytes.length;
  }

  /** @param {ReadRequest} request */
  read(request) {
    if (this.queue.length) {
      const { bytes } = this.queue.shift();
      this.#queuedBytes -= bytes.length;
      this.afterDequeue();
      return request.chunk(bytes);
    }
    const length = this.chunkSize;
    if (length) {
      const buffer = new ArrayBuffer(length);
      this.pending.push({ buffer, capacity: length, offset: 0, length, filled: 0, minimum: 1, elementSize: 1, View: Uint8Array, reader: 'default' });
    }
    this.stream.reader?.requests.push(request);
    return this.pullIfNeeded();
  }

  /** @param {ArrayBufferView} view @param {number} count @param {ReadRequest} request */
  readInto(view, count, request) {
    const [View, offset, length] = [constructorOf(view), view.byteOffset, view.byteLength];
    const [elementSize, buffer] = [View.BYTES_PER_ELEMENT ?? 1, transferred(view.buffer)];
    /** @type {PendingRead} */
    const read = { buffer, capacity: buffer.byteLength, offset, length, filled: 0, minimum: count * elementSize, elementSize, View, reader: 'byob' };
    if (!this.pending.length) {
      if (this.stream.state === 'closed') return request.close(new View(buffer, offset, 0));
      if (this.#queuedBytes && this.#fillFromQueue(read)) {
        const result = ByteSupply.#resultOf(read);
        this.afterDequeue();
        return request.chunk(result);
      }
      if (this.#queuedBytes === 0 && this.isClosing) {
        const error = new TypeError('Too few bytes are left to fill an element');
        this.fail(error);
        return request.error(error);
      }
    }
    this.pending.push(read);
    this.stream.reader?.requests.push(request);
    return this.pending.length === 1 ? this.pullIfNeeded() : undefined;
  }

  /** @param {PendingRead} read */
  static #resultOf(read) {
    return new read.View(transferred(read.buffer), read.offset, read.filled / read.elementSize);
  }

  /** Returns whether the read now has its minimum. @param {PendingRead} read */
  #fillFromQueue(read) {
    const available = Math.min(read.length, read.filled + this.#queuedBytes);
    const aligned = available - (available % read.elementSize);
    const goal = aligned >= read.minimum ? aligned : available;
    while (read.filled < goal) {
      const head = this.queue.first;
      const taken = head.bytes.subarray(0, goal - read.filled);
      new Uint8Array(read.buffer).set(taken, read.offset + read.filled);
      [read.filled, this.#queuedBytes] = [read.filled + taken.length, this.#queuedBytes - taken.length];
      if (taken.length === head.bytes.length) this.queue.shift(); else head.bytes = head.bytes.subarray(taken.length);
    }
    return aligned >= read.minimum;
  }

  /** Completes `done`, and the pending reads that the queue can fill. @param {PendingRead[]} done */
  #commit(done = []) {
    while (this.pending.length && this.#queuedBytes && this.#fillFromQueue(this.pending[0])) done.push(...this.pending.splice(0, 1));
    for (const read of done) this.stream.fulfillRead(ByteSupply.#resultOf(read), this.stream.state === 'closed');
  }

  /** Keeps what was written for a reader that has left. */
  #requeueAbandoned() {
    const [read] = this.pending.splice(0, 1);
    if (read.filled) this.#push(new Uint8Array(read.buffer.slice(read.offset, read.offset + read.filled)));
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    const [{ byteOffset, byteLength }, [first], { reader }] = [chunk, this.pending, this.stream];
    const bytes = new Uint8Array(transferred(chunk.buffer), byteOffset, byteLength);
    if (first) {
      first.buffer = transferred(first.buffer);
      this.#invalidateRequest();
      if (first.reader === 'none') this.#requeueAbandoned();
    }
    if (reader && !reader.isByob) {
      while (reader.requests.length && this.queue.length) this.read(reader.requests.shift());
      if (reader.requests.length) {
        this.pending.shift();
        this.stream.fulfillRead(bytes);
      } else {
        this.#push(bytes);
      }
    } else {
      this.#push(bytes);
      if (reader) this.#commit();
    }
    this.pullIfNeeded();
  }

  close() {
    if (!this.isOpen) return;
    this.isClosing = this.#queuedBytes > 0;
    if (this.isClosing) return;
    const [first] = this.pending;
    if (first && first.filled % first.elementSize) {
      const error = new TypeError('Too few bytes are left to fill an element');
      this.fail(error);
      throw error;
    }
    this.finish();
  }

  /** @param {number} count @param {ArrayBufferView} [view] In the place of the request's own. */
  respond(count, view) {
    const [first] = this.pending;
    const isClosed = this.stream.state === 'closed';
    if (isClosed !== (count === 0)) throw new TypeError('Respond with zero bytes if the stream is closed, and only then');
    if (view && (view.byteOffset !== first.offset + first.filled || view.buffer.byteLength !== first.capacity)) {
      throw new RangeError('The view does not match the request');
    }
    if (first.filled + count > first.length) throw new RangeError('More bytes were written than were asked for');
    first.buffer = transferred(view?.buffer ?? first.buffer);
    this.#invalidateRequest();
    first.filled += count;
    if (isClosed) {
      if (first.reader === 'none') this.pending.shift();
      if (this.stream.reader?.isByob) this.#commit(this.pending.splice(0, this.stream.waitingReads));
    } else if (first.reader === 'none') {
      this.#requeueAbandoned();
      this.#commit();
    } else if (first.filled >= first.minimum) {
      const [extra, end] = [first.filled % first.elementSize, first.offset + first.filled];
      if (extra) this.#push(new Uint8Array(first.buffer.slice(end - extra, end)));
      first.filled -= extra;
      this.#commit(this.pending.splice(0, 1));
    }
    this.pullIfNeeded();
  }
}
