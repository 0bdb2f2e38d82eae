// The interfaces of https://drafts.csswg.org/css-highlight-api-1/, which are a set and a map of JS values.

/** @param {(value: unknown) => void} requireRange */
(requireRange) => {
  'use strict';

  const TYPES = new Set(['highlight', 'spelling-error', 'grammar-error']);

  /** @type {(highlight: Highlight) => Set<unknown>} */
  let rangesOf;
  /** @type {(registry: HighlightRegistry) => Map<string, Highlight>} */
  let highlightsOf;
  /** @type {HighlightRegistry | undefined} */
  let registry;

  class Highlight {
    #ranges = new Set();
    #priority = 0;
    #type = 'highlight';

    static { rangesOf = (highlight) => highlight.#ranges; }

    /** @param {unknown[]} ranges */
    constructor(...ranges) {
      ranges.forEach(requireRange);
      this.#ranges = new Set(ranges);
    }

    get priority() { return this.#priority; }
    set priority(value) { this.#priority = value | 0; }
    get type() { return this.#type; }
    set type(value) { if (TYPES.has(`${value}`)) this.#type = `${value}`; }

    /** @param {unknown} range */
    add(range) {
      requireRange(range);
      this.#ranges.add(range);
      return this;
    }
  }

  class HighlightRegistry {
    #highlights = new Map();

    static { highlightsOf = (own) => own.#highlights; }

    constructor() { if (registry) throw new TypeError('Illegal constructor'); }

    /** @param {unknown} name */
    get(name) { return this.#highlights.get(`${name}`); }

    /** @param {unknown} name @param {Highlight} highlight */
    set(name, highlight) {
      rangesOf(highlight);
      this.#highlights.set(`${name}`, highlight);
      return this;
    }
  }

  /** Adds what set-like and map-like interfaces share. @param {Function} owner @param {(own: any) => any} contentsOf @param {string} iterator */
  function complete({ prototype, name }, contentsOf, iterator) {
    for (const method of ['has', 'delete', 'clear', 'keys', 'values', 'entries']) {
      prototype[method] = { [method](/** @type {unknown[]} */ ...rest) { return contentsOf(this)[method](...rest); } }[method];
    }
    prototype.forEach = function forEach(/** @type {Function} */ visit, /** @type {unknown} */ receiver = undefined) {
      for (const [key, value] of contentsOf(this).entries()) visit.call(receiver, value, key, this);
    };
    Object.defineProperties(prototype, {
      size: { get() { return contentsOf(this).size; }, enumerable: true, configurable: true },
      [Symbol.iterator]: { value: prototype[iterator], writable: true, configurable: true },
      [Symbol.toStringTag]: { value: name, configurable: true },
    });
  }

  complete(Highlight, (own) => rangesOf(own), 'values');
  complete(HighlightRegistry, (own) => highlightsOf(own), 'entries');
  registry = new HighlightRegistry();
  return { Highlight, HighlightRegistry, registry };
};
