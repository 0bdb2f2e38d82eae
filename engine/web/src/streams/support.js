// Promises, queues and argument conversion for all kinds of stream.

/** Frameworks replace the global `Promise`, but not the one behind async functions. */
const NativePromise = /** @type {PromiseConstructor} */ ((async () => {})().constructor);
const { then: promiseThen } = NativePromise.prototype;
const { apply } = Reflect;
const ignore = () => {};

/** Only this scope can pass it to a constructor. */
const INTERNAL = Symbol('internal');

/** @param {unknown} key */
function requireInternal(key) {
  if (key !== INTERNAL) throw new TypeError('Illegal constructor');
}

/** @type {(promise: Promise<any>, onValue?: (value: any) => any, onError?: (error: any) => any) => Promise<any>} */
const upon = (promise, onValue, onError) => apply(promiseThen, promise, [onValue, onError]);
/** @param {unknown} [value] @returns {Promise<any>} */
const resolved = (value) => new NativePromise((resolve) => resolve(value));
/** @param {unknown} reason @returns {Promise<any>} */
const rejected = (reason) => new NativePromise((_, reject) => reject(reason));
/** @param {() => void} job */
const soon = (job) => upon(resolved(), job);

/** Turns what `run` throws into a rejection. @param {() => any} run @returns {Promise<any>} */
function promised(run) {
  try {
    const result = run();
    return result instanceof NativePromise ? result : resolved(result);
  } catch (error) {
    return rejected(error);
  }
}

class Deferred {
  isPending = true;
  /** @type {(value: unknown) => void} */
  #resolve = ignore;
  /** @type {(reason: unknown) => void} */
  #reject = ignore;
  /** @type {Promise<any>} */
  promise = new NativePromise((resolve, reject) => { [this.#resolve, this.#reject] = [resolve, reject]; });

  /** @param {unknown} [value] */
  resolve(value) {
    this.isPending = false;
    this.#resolve(value);
    return this;
  }

  /** @param {unknown} reason */
  reject(reason) {
    this.isPending = false;
    this.#reject(reason);
    return this;
  }

  /** Rejects this or, if it has settled, a new one, without an unhandled rejection. @param {unknown} reason */
  failQuietly(reason) {
    const deferred = this.isPending ? this : new Deferred();
    upon(deferred.promise, undefined, ignore);
    return deferred.reject(reason);
  }
}

/** A queue whose `shift` stays fast however long it gets. @template T */
class Queue {
  /** @type {{ value: T, size: number }[]} */
  #entries = [];
  #start = 0;
  totalSize = 0;

  get length() { return this.#entries.length - this.#start; }
  get first() { return this.#entries[this.#start].value; }

  /** @param {T} value */
  push(value, size = 0) {
    if (!(size >= 0) || size === Infinity) throw new RangeError('A size must be a finite, non-negative number');
    this.#entries.push({ value, size });
    this.totalSize += size;
  }

  shift() {
    const { value, size } = this.#entries[this.#start++];
    if (this.#start * 2 >= this.#entries.length) [this.#entries, this.#start] = [this.#entries.slice(this.#start), 0];
    this.totalSize = Math.max(0, this.totalSize - size);
    return value;
  }

  takeAll() {
    const values = this.#entries.slice(this.#start).map((entry) => entry.value);
    [this.#entries, this.#start, this.totalSize] = [[], 0, 0];
    return values;
  }
}

/** @param {any} value @returns {Record<string, any>} */
function toDictionary(value) {
  if (value != null && Object(value) !== value) throw new TypeError('The provided value is not an object');
  return value ?? { __proto__: null };
}

/** Reads a callback, bound to the object that has it. @param {Record<string, any>} owner @param {string} name */
function toMethod(owner, name) {
  const method = owner[name];
  if (method === undefined) return undefined;
  if (typeof method !== 'function') throw new TypeError(`${name} must be a function`);
  return (/** @type {unknown[]} */ ...parameters) => apply(method, owner, parameters);
}

/** @param {((...parameters: any[]) => any) | undefined} method @returns {(...parameters: any[]) => Promise<any>} */
const toAlgorithm = (method) => (...parameters) => {
  try {
    return resolved(method?.(...parameters));
  } catch (error) {
    return rejected(error);
  }
};

/** `[EnforceRange] unsigned long long`. @param {any} value */
function toCount(value) {
  const count = Math.trunc(+value);
  if (!(count >= 0 && count <= Number.MAX_SAFE_INTEGER)) throw new TypeError('The value is outside the allowed range');
  return count;
}

/** @typedef {{ highWaterMark: number, size: (chunk: any) => number }} Strategy */

/** @param {unknown} value */
function readStrategy(value) {
  const dictionary = toDictionary(value);
  const { highWaterMark } = dictionary;
  const mark = highWaterMark === undefined ? undefined : +highWaterMark;
  const { size } = dictionary;
  if (size !== undefined && typeof size !== 'function') throw new TypeError('size must be a function');
  return {
    hasSize: size !== undefined,
    /** @param {number} defaultMark @returns {Strategy} */
    complete(defaultMark) {
      if (!((mark ?? 0) >= 0)) throw new RangeError('Invalid highWaterMark');
      return { highWaterMark: mark ?? defaultMark, size: size ? (chunk) => +size(chunk) : () => 1 };
    },
  };
}

/** @param {any} init */
function readHighWaterMark(init) {
  const { highWaterMark } = toDictionary(init);
  if (highWaterMark === undefined) throw new TypeError('highWaterMark is required');
  return +highWaterMark;
}

const sizeInBytes = { size: (/** @type {{ byteLength: number }} */ chunk) => chunk.byteLength }.size;
const sizeOfOne = { size: () => 1 }.size;

class ByteLengthQueuingStrategy {
  #mark;
  /** @param {unknown} init */
  constructor(init) { this.#mark = readHighWaterMark(init); }
  get highWaterMark() { return this.#mark; }
  get size() { return this.#mark === undefined ? undefined : sizeInBytes; }
}

class CountQueuingStrategy {
  #mark;
  /** @param {unknown} init */
  constructor(init) { this.#mark = readHighWaterMark(init); }
  get highWaterMark() { return this.#mark; }
  get size() { return this.#mark === undefined ? undefined : sizeOfOne; }
}
