// Puts a document's dates and timers under the client's control.

(() => {
  'use strict';

  /** @typedef {'Timeout' | 'Interval' | 'AnimationFrame' | 'IdleCallback'} Kind */
  /** @typedef {{ id: number, kind: Kind, due: number, period: number, run: () => unknown }} Timer */

  const MAX_DELAY = 2 ** 31 - 1;
  const FRAME_MS = 16;
  const IDLE_MS = 50;
  const real = { Date, setTimeout, clearTimeout, DateTimeFormat: Intl.DateTimeFormat, now: performance.now.bind(performance) };

  let clock = { time: 0, ticks: 0, origin: /** @type {number | null} */ (null), isFixed: false, isPaused: false };
  let hasStarted = false;
  /** Above the ids of the timers that the page had before. */
  let lastId = 1e12;
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  let isInTimer = false;

  /** The real time up to which the clock has run by itself. `undefined` while it stands. @type {number | undefined} */
  let syncedAt;
  /** @type {number | undefined} */
  let alarm;
  /** Whatever runs timers waits for its turn here. @type {Promise<unknown>} */
  let turn = Promise.resolve();

  /** @param {number} ticks */
  function advanceTo(ticks) {
    if (ticks <= clock.ticks) return;
    if (!clock.isFixed) clock.time += ticks - clock.ticks;
    clock.ticks = ticks;
  }

  function read() {
    if (syncedAt === undefined) return clock;
    const passed = Math.floor(real.now() - syncedAt);
    advanceTo(clock.ticks + passed);
    syncedAt += passed;
    return clock;
  }

  function earliest() {
    let first;
    for (const timer of timers.values()) if (!first || timer.due < first.due) first = timer;
    return first;
  }

  /** A message is a task that, unlike a nested timeout, comes without a delay. */
  const channel = new MessageChannel();
  const nextTask = () => new Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });

  /** Fails at the end with the first error of a timer. @param {number} ticks */
  async function runTo(ticks) {
    const errors = [];
    for (let timer = earliest(); timer && timer.due <= ticks; timer = earliest()) {
      advanceTo(timer.due);
      if (timer.kind === 'Interval') timer.due += timer.period;
      else timers.delete(timer.id);
      isInTimer = true;
      try {
        timer.run();
      } catch (error) {
        errors.push(error);
      }
      await nextTask();
      isInTimer = false;
    }
    advanceTo(ticks);
    if (errors.length > 0) throw errors[0];
  }

  /** @param {() => unknown} work */
  function inTurn(work) {
    const outcome = turn.then(work).finally(setAlarm);
    turn = outcome.catch(() => {});
    return outcome;
  }

  function setAlarm() {
    real.clearTimeout.call(globalThis, alarm);
    const first = earliest();
    if (syncedAt === undefined || !first) return;
    const ring = () => inTurn(() => syncedAt !== undefined && runTo(read().ticks)).catch((error) => console.error(error));
    alarm = real.setTimeout.call(globalThis, ring, first.due - read().ticks);
  }

  /** Keeps real time out while `work` runs. @param {() => unknown} work */
  const standStill = (work) => inTurn(async () => {
    read();
    syncedAt = undefined;
    try {
      await work();
    } finally {
      if (!clock.isPaused) syncedAt = real.now();
    }
  });

  /** Each timer that is due by then fires once. @param {number} span */
  function jump(span) {
    if (span < 0) throw new Error('Cannot fast-forward to the past');
    const ticks = Math.ceil(clock.ticks + span);
    for (const timer of timers.values()) timer.due = Math.max(timer.due, ticks);
    return runTo(ticks);
  }

  /** @param {number} time @param {boolean} isFixed */
  function setTime(time, isFixed) {
    Object.assign(read(), { time, isFixed, origin: clock.origin ?? time });
  }

  /** @type {Record<string, (amount: number) => unknown>} */
  const CHANGES = {
    install(time) {
      if (read().origin === null) clock.ticks = 0;
      setTime(time, false);
    },
    setSystemTime: (time) => setTime(time, false),
    setFixedTime: (time) => setTime(time, true),
    runFor: (span) => standStill(() => runTo(Math.ceil(clock.ticks + span))),
    fastForward: (span) => standStill(() => jump(span)),
    pauseAt: (time) => standStill(() => {
      clock.isPaused = true;
      return jump(time - clock.time);
    }),
    resume: () => standStill(() => { clock.isPaused = false; }),
  };

  /** @param {Kind} kind @param {unknown} wanted @param {() => unknown} run */
  function addTimer(kind, wanted, run) {
    const asked = Number.isFinite(Number(wanted)) ? Math.max(Number(wanted), 0) : 0;
    const delay = asked > MAX_DELAY ? 1 : asked;
    // A timer that sets another must let time pass.
    const due = read().ticks + (delay || Number(isInTimer));
    timers.set(++lastId, { id: lastId, kind, due, period: delay || 1, run });
    setAlarm();
    return lastId;
  }

  /** @param {string} name @param {Kind[]} kinds */
  function replaceCanceller(name, kinds) {
    const original = Reflect.get(globalThis, name);
    Reflect.set(globalThis, name, (/** @type {unknown} */ id) => {
      const timer = timers.get(Number(id));
      if (!timer && Number(id) < 1e12) original(id);
      if (timer && kinds.includes(timer.kind)) timers.delete(timer.id);
    });
  }

  function replaceTimers() {
    /** @param {Kind} kind */
    const setter = (kind) => (/** @type {any} */ handler, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...values) =>
      // oxlint-disable-next-line no-eval -- a timer's handler may be source text
      addTimer(kind, delay, () => (typeof handler === 'function' ? handler(...values) : globalThis.eval(handler)));
    Object.assign(globalThis, {
      setTimeout: setter('Timeout'),
      setInterval: setter('Interval'),
      requestAnimationFrame: (/** @type {Function} */ callback) =>
        addTimer('AnimationFrame', FRAME_MS - (read().ticks % FRAME_MS), () => callback(clock.ticks)),
      requestIdleCallback: (/** @type {Function} */ callback, /** @type {{ timeout?: number } | undefined} */ options) =>
        addTimer('IdleCallback', Math.min(timers.size > 0 ? IDLE_MS : 0, options?.timeout || IDLE_MS), () => callback({ didTimeout: false, timeRemaining: () => 0 })),
    });
    for (const name of ['clearTimeout', 'clearInterval']) replaceCanceller(name, ['Timeout', 'Interval']);
    replaceCanceller('cancelAnimationFrame', ['AnimationFrame']);
    replaceCanceller('cancelIdleCallback', ['IdleCallback']);
    AbortSignal.timeout = (delay) => {
      const controller = new AbortController();
      addTimer('Timeout', delay, () => controller.abort(new DOMException('signal timed out', 'TimeoutError')));
      return controller.signal;
    };
  }

  function replaceDates() {
    const now = () => read().time;
    real.Date.now = now;
    globalThis.Date = new Proxy(real.Date, {
      apply: () => new real.Date(now()).toString(),
      construct: (target, values, newTarget) => Reflect.construct(target, values.length > 0 ? values : [now()], newTarget),
    });
    real.Date.prototype.constructor = globalThis.Date;

    const formats = real.DateTimeFormat.prototype;
    const { formatToParts } = formats;
    const getFormat = /** @type {() => Function} */ (Object.getOwnPropertyDescriptor(formats, 'format')?.get);
    formats.formatToParts = function (date = now()) { return formatToParts.call(this, date); };
    Object.defineProperty(formats, 'format', {
      get() {
        const format = getFormat.call(this);
        return (date = now()) => format(date);
      },
    });

    Object.defineProperties(performance, {
      now: { value: () => read().ticks, configurable: true, writable: true },
      timeOrigin: { get: () => clock.origin ?? 0, configurable: true },
    });
    const stamps = new WeakMap();
    Object.defineProperty(Event.prototype, 'timeStamp', {
      get() { return stamps.get(this) ?? stamps.set(this, read().ticks).get(this); },
    });
  }

  return {
    /** Only the first call counts. @param {typeof clock} reading */
    start(reading) {
      if (hasStarted) return;
      [hasStarted, clock, syncedAt] = [true, reading, reading.isPaused ? undefined : real.now()];
      replaceTimers();
      replaceDates();
    },
    /** @param {[string, number]} change */
    change: ([name, amount]) => CHANGES[name](amount),
  };
})();
