// TransformStream and its controller.

class Transformer {
  #hasBackpressure = true;
  #backpressureChange = new Deferred();
  /** @type {Deferred | undefined} Set once either side has begun to end the stream. */
  #ending;
  controller = new TransformStreamDefaultController(INTERNAL, this);
  readable = new Readable();
  writable;
  supply;
  transform;

  /** @param {Record<string, any>} methods @param {Strategy} writableStrategy @param {Strategy} readableStrategy */
  constructor({ start, transform, flush, cancel }, writableStrategy, readableStrategy) {
    const started = new Deferred();
    this.transform = toAlgorithm(transform ?? ((chunk) => this.enqueue(chunk)));
    this.writable = new Writable({
      start: () => started.promise,
      write: (chunk) => this.#write(chunk),
      close: () => this.#end(() => toAlgorithm(flush)(this.controller), this.readable, () => this.supply.close()),
      abort: (reason) => this.#end(() => toAlgorithm(cancel)(reason), this.readable, () => this.supply.fail(reason)),
    }, writableStrategy);
    this.supply = new ChunkSupply(this.readable, {
      start: () => started.promise,
      pull: () => this.#setBackpressure(false),
      cancel: (reason) => this.#end(() => toAlgorithm(cancel)(reason), this.writable, () => this.#failWritable(reason)),
    }, readableStrategy);
    started.resolve(start?.(this.controller));
  }

  /** @param {boolean} hasBackpressure */
  #setBackpressure(hasBackpressure) {
    this.#backpressureChange.resolve();
    [this.#backpressureChange, this.#hasBackpressure] = [new Deferred(), hasBackpressure];
    return this.#backpressureChange.promise;
  }

  /** @param {unknown} chunk @returns {Promise<void>} */
  #write(chunk) {
    const transform = () => upon(this.transform(chunk, this.controller), undefined, (error) => {
      this.fail(error);
      throw error;
    });
    if (!this.#hasBackpressure) return transform();
    return upon(this.#backpressureChange.promise, () => {
      if (this.writable.state === 'erroring') throw this.writable.storedError;
      return transform();
    });
  }

  /** Runs the transformer's last step, then ends `other`. @param {() => Promise<any>} step @param {Readable | Writable} other @param {() => void} conclude */
  #end(step, other, conclude) {
    if (this.#ending) return this.#ending.promise;
    const ending = this.#ending = new Deferred();
    upon(step(), () => {
      if (other.state === 'errored') return void ending.reject(other.storedError);
      conclude();
      return void ending.resolve();
    }, (error) => {
      if (other === this.readable) this.supply.fail(error); else this.#failWritable(error);
      ending.reject(error);
    });
    return ending.promise;
  }

  /** @param {unknown} error */
  #failWritable(error) {
    this.writable.fail(error);
    if (this.#hasBackpressure) this.#setBackpressure(false);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    this.supply.requireOpen();
    try {
      this.supply.enqueue(chunk);
    } catch (error) {
      this.#failWritable(error);
      throw this.readable.storedError;
    }
    if (!this.supply.wantsMore && !this.#hasBackpressure) this.#setBackpressure(true);
  }

  /** @param {unknown} error */
  fail(error) {
    this.supply.fail(error);
    this.#failWritable(error);
  }

  terminate() {
    this.supply.close();
    this.#failWritable(new TypeError('The stream has been terminated'));
  }
}

/** @type {(value: object) => object[]} The sides of a transform stream, and nothing for another object. */
let sidesOf;

class TransformStream {
  /** @type {ReadableStream} */
  #readable;
  /** @type {WritableStream} */
  #writable;

  static { sidesOf = (value) => #readable in value ? [value.#readable, value.#writable] : []; }

  /** @param {any} [transformer] @param {any} [writableStrategy] @param {any} [readableStrategy] */
  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    if (transformer === INTERNAL) {
      [this.#readable, this.#writable] = [writableStrategy, readableStrategy];
      return;
    }
    if (transformer === null) throw new TypeError('The transformer must be an object');
    const [writing, reading, methods] = [readStrategy(writableStrategy), readStrategy(readableStrategy), toDictionary(transformer)];
    const [cancel, flush, { readableType }] = [toMethod(methods, 'cancel'), toMethod(methods, 'flush'), methods];
    const [start, transform, { writableType }] = [toMethod(methods, 'start'), toMethod(methods, 'transform'), methods];
    if (readableType !== undefined || writableType !== undefined) throw new RangeError('A TransformStream has no types');
    const sides = new Transformer({ start, transform, flush, cancel }, writing.complete(1), reading.complete(0));
    this.#readable = new ReadableStream(INTERNAL, sides.readable);
    this.#writable = new WritableStream(INTERNAL, sides.writable);
  }

  get readable() { return this.#readable; }
  get writable() { return this.#writable; }
}

class TransformStreamDefaultController {
  #transformer;
  /** @param {[symbol, Transformer]} parameters */
  constructor(...[key, transformer]) {
    requireInternal(key);
    this.#transformer = transformer;
  }

  /** @returns {number | null} */
  get desiredSize() { return this.#transformer.supply.desiredSize; }
  enqueue(chunk = undefined) { this.#transformer.enqueue(chunk); }
  error(reason = undefined) { this.#transformer.fail(reason); }
  terminate() { this.#transformer.terminate(); }
}
