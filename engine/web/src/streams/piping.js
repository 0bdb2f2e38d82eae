// Ways to consume a whole stream: piping, teeing and iterating.

/** @param {unknown} value */
function readPipeOptions(value) {
  const { preventAbort, preventCancel, preventClose, signal } = toDictionary(value);
  // The getter throws for anything but a signal.
  if (signal !== undefined) Reflect.get(AbortSignal.prototype, 'aborted', signal);
  return { preventAbort, preventCancel, preventClose, signal };
}

/** https://streams.spec.whatwg.org/#readable-stream-pipe-to @param {Readable} source @param {Writable} target @param {ReturnType<typeof readPipeOptions>} options */
function pipe(source, target, { preventAbort, preventCancel, preventClose, signal }) {
  if (source.reader || target.writer) throw new TypeError('A locked stream cannot be piped');
  const [reader, writer, done] = [new Reader(source), new Writer(target), new Deferred()];
  let [isShuttingDown, lastWrite] = [false, resolved()];
  source.isDisturbed = true;

  /** @param {unknown[]} errors Empty on success. */
  function finish(errors) {
    writer.release();
    reader.release();
    signal?.removeEventListener('abort', onAbort);
    if (errors.length) done.reject(errors[0]); else done.resolve();
  }

  /** @returns {Promise<void>} */
  function writesFinished() {
    const write = lastWrite;
    return upon(write, () => (write === lastWrite ? undefined : writesFinished()));
  }

  /** @param {false | (() => Promise<any>)} action @param {unknown[]} errors */
  function shutDown(action, ...errors) {
    if (isShuttingDown) return;
    isShuttingDown = true;
    const conclude = () => (action ? upon(action(), () => finish(errors), (error) => finish([error])) : finish(errors));
    if (target.state === 'writable' && !target.isCloseQueued) upon(writesFinished(), conclude); else conclude();
  }

  function onAbort() {
    const { reason } = signal;
    shutDown(() => NativePromise.all([
      !preventAbort && target.state === 'writable' && target.abort(reason),
      !preventCancel && source.state === 'readable' && source.cancel(reason),
    ]), reason);
  }

  function closeTarget() {
    if (target.isCloseQueued || target.state === 'closed') return resolved();
    return target.state === 'errored' ? rejected(target.storedError) : target.close();
  }

  function pump() {
    if (isShuttingDown) return;
    upon(writer.ready.promise, () => isShuttingDown || reader.read({
      chunk(chunk) {
        // A write must not happen inside the source's own `enqueue`.
        lastWrite = upon(soon(() => {
          const write = writer.stream && target.write(chunk);
          pump();
          return write;
        }), undefined, ignore);
      },
      close: ignore,
      error: ignore,
    }), ignore);
  }

  const onSourceError = (/** @type {unknown} */ error) => shutDown(!preventAbort && (() => target.abort(error)), error);
  const onTargetError = (/** @type {unknown} */ error) => shutDown(!preventCancel && (() => source.cancel(error)), error);
  const onSourceClose = () => shutDown(!preventClose && closeTarget);
  if (signal?.aborted) onAbort(); else signal?.addEventListener('abort', onAbort);
  if (source.state === 'errored') onSourceError(source.storedError);
  if (target.state === 'errored') onTargetError(target.storedError);
  if (source.state === 'closed') onSourceClose();
  if (target.isCloseQueued || target.state === 'closed') onTargetError(new TypeError('The destination is closed'));
  upon(reader.closed.promise, onSourceClose, onSourceError);
  upon(writer.closed.promise, undefined, onTargetError);
  pump();
  return done.promise;
}

/** https://streams.spec.whatwg.org/#readable-stream-tee. A byte stream's branches each get a copy. @param {Readable} source */
function tee(source) {
  const [cancelled, isBytes] = [new Deferred(), source.supply instanceof ByteSupply];
  const [reasons, isCancelled] = [/** @type {unknown[]} */ ([undefined, undefined]), [false, false]];
  let [isReading, waiting] = [false, /** @type {number[]} */ ([])];
  const openBranches = () => supplies.filter((_, index) => !isCancelled[index]);

  /** @param {boolean} isByob */
  function lock(isByob) {
    source.reader?.release();
    const own = new Reader(source, isByob);
    upon(own.closed.promise, undefined, (error) => {
      if (own !== reader) return;
      for (const supply of supplies) supply.fail(error);
      if (openBranches().length) cancelled.resolve();
    });
    return own;
  }
  if (source.reader) throw new TypeError('The ReadableStream is locked to a reader');
  let reader = lock(false);

  /** The source fills the buffer of a branch that has one waiting. @param {number} index */
  function pull(index) {
    if (isReading) {
      waiting.push(index);
      return resolved();
    }
    isReading = true;
    const asking = supplies[index];
    const view = asking instanceof ByteSupply ? asking.request?.view : undefined;
    const owner = view && asking instanceof ByteSupply ? asking : undefined;
    if (reader.isByob !== Boolean(view)) reader = lock(Boolean(view));
    /** @type {ReadRequest} */
    const request = {
      // The wait lets an error that the same call caused reach the branches first.
      chunk: (chunk) => void soon(() => {
        waiting = [];
        const copy = isBytes ? bytesOf(chunk).slice() : chunk;
        if (owner && !isCancelled[index]) owner.respond(chunk.byteLength, chunk);
        for (const supply of openBranches()) if (supply !== owner) supply.enqueue(owner || supply === supplies[1] ? copy : chunk);
        isReading = false;
        if (waiting.length) pull(Math.min(...waiting));
      }),
      close(rest) {
        isReading = false;
        for (const supply of openBranches()) supply.close();
        for (const supply of openBranches()) {
          if (supply instanceof ByteSupply && supply.pending.length) supply.respond(0, supply === owner ? rest : undefined);
        }
        if (openBranches().length) cancelled.resolve();
      },
      error() { isReading = false; },
    };
    if (view) reader.readInto(view, 1, request); else reader.read(request);
    return resolved();
  }

  /** @type {(ChunkSupply | ByteSupply)[]} */
  const supplies = [0, 1].map((index) => {
    const cancel = (/** @type {unknown} */ reason) => {
      [isCancelled[index], reasons[index]] = [true, reason];
      if (!openBranches().length) cancelled.resolve(source.cancel(reasons));
      return cancelled.promise;
    };
    const branch = { start: ignore, pull: () => pull(index), cancel };
    return isBytes ? new ByteSupply(new Readable(), branch).begin() : new ChunkSupply(new Readable(), branch);
  });
  return supplies.map((supply) => new ReadableStream(INTERNAL, supply.stream));
}

class StreamIterator {
  #reader;
  #preventCancel;
  #isFinished = false;
  /** @type {Promise<any> | undefined} */
  #ongoing;

  /** @param {Readable} stream @param {boolean} preventCancel */
  constructor(stream, preventCancel) {
    this.#reader = new Reader(stream);
    this.#preventCancel = preventCancel;
  }

  /** @param {() => Promise<any>} step */
  #afterOngoing(step) {
    const ongoing = this.#ongoing = this.#ongoing ? upon(this.#ongoing, step, step) : step();
    const forget = () => { if (this.#ongoing === ongoing) this.#ongoing = undefined; };
    upon(ongoing, forget, forget);
    return ongoing;
  }

  #finish() {
    this.#isFinished = true;
    this.#reader.release();
  }

  next() {
    return promised(() => this.#afterOngoing(() => {
      const result = new Deferred();
      if (this.#isFinished) return result.resolve({ value: undefined, done: true }).promise;
      this.#reader.read({
        chunk: (value) => void result.resolve({ value, done: false }),
        close: () => void result.resolve({ value: this.#finish(), done: true }),
        error: (error) => void result.reject((this.#finish(), error)),
      });
      return result.promise;
    }));
  }

  /** @param {unknown} value */
  return(value) {
    return promised(() => this.#afterOngoing(() => {
      const cancelled = this.#isFinished || this.#preventCancel ? resolved() : this.#reader.owned.cancel(value);
      this.#finish();
      return upon(cancelled, () => ({ value, done: true }));
    }));
  }
}

/** https://streams.spec.whatwg.org/#readable-stream-from-iterable @param {any} iterable */
function fromIterable(iterable) {
  const open = Object(iterable) === iterable || typeof iterable === 'string' ? iterable[Symbol.asyncIterator] : undefined;
  const syncIterator = open == null ? iterable[Symbol.iterator]() : undefined;
  const iterator = syncIterator ?? apply(open, iterable, []);
  const requireObject = (/** @type {any} */ result) => {
    if (Object(result) !== result) throw new TypeError('An iterator and its results must be objects');
    return result;
  };
  const { next } = requireObject(iterator);
  /** @type {ChunkSupply} */
  const supply = new ChunkSupply(new Readable(), {
    pull: toAlgorithm(async () => {
      const result = requireObject(await apply(next, iterator, []));
      if (result.done) supply.close(); else supply.enqueue(syncIterator ? await result.value : result.value);
    }),
    cancel: toAlgorithm(async (reason) => iterator.return == null || requireObject(await iterator.return(reason))),
  }, { highWaterMark: 0, size: () => 1 });
  return supply.stream;
}
