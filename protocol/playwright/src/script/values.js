// Values as Playwright's protocol writes them, read and written with built-ins that the page has not patched.

(() => {
  'use strict';

  /** @type {Record<string, string>} */
  const VIEWS = {
    i8: 'Int8Array', ui8: 'Uint8Array', ui8c: 'Uint8ClampedArray', i16: 'Int16Array', ui16: 'Uint16Array', i32: 'Int32Array',
    ui32: 'Uint32Array', f32: 'Float32Array', f64: 'Float64Array', bi64: 'BigInt64Array', bui64: 'BigUint64Array',
  };
  /** @type {Record<string, unknown>} */
  const NAMED = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };

  /** @template T @param {() => T} read */
  function attempt(read) {
    try { return read(); } catch { return undefined; }
  }

  /**
   * `root` has been parsed in the page's realm, so its arrays and objects can become the values themselves.
   * @param {any} root @param {any} global @param {unknown[]} handles @param {(name: string) => Function} binding
   */
  function revive(root, global, handles, binding) {
    const known = new Map();
    /** @param {any} node @returns {unknown} */
    function read(node) {
      if (Object(node) !== node) return node;
      const kind = Object.keys(node).find((key) => key !== 'id') ?? '';
      const content = node[kind];
      switch (kind) {
        case 'v': return NAMED[content];
        case 'ref': return known.get(content);
        case 'h': return handles[content];
        case 'fn': return binding(content);
        case 'bi': return BigInt(content);
        case 'd': return new global.Date(content);
        case 'u': return new global.URL(content);
        case 'r': return new global.RegExp(content.p, content.f);
        case 'e': return Object.assign(new global.Error(content.m), { name: content.n, stack: content.s });
        case 'ta': {
          const bytes = /** @type {any} */ (Uint8Array).fromBase64(content.b);
          return new global[VIEWS[content.k]](new global.Uint8Array(bytes).buffer);
        }
        case 'a':
          known.set(node.id, content);
          for (let index = 0; index < content.length; index++) content[index] = read(content[index]);
          return content;
        case 'o': {
          const object = Object.create(Object.getPrototypeOf(node));
          known.set(node.id, object);
          for (const { k, v } of Array.prototype.values.call(content)) {
            if (k !== '__proto__') Object.defineProperty(object, k, { value: read(v), writable: true, enumerable: true, configurable: true });
          }
          return object;
        }
        default: return content;
      }
    }
    return read(root);
  }

  /** @param {any} error */
  function writeError({ name, message, stack }) {
    const head = `${name}: ${message}`;
    return { e: { n: `${name}`, m: `${message}`, s: `${stack}`.startsWith(head) ? stack : `${head}\n${stack}` } };
  }

  /** @param {any} object @param {string} kind What the engine knows the object to be. */
  function writeBuiltIn(object, kind) {
    switch (kind) {
      case 'plain': return undefined;
      case 'Window': case 'Document': case 'Node': return { s: `ref: <${kind}>` };
      case 'URL': return { u: object.href };
      case 'Error': return writeError(object);
      case 'Date': return { d: new Date(Date.prototype.getTime.call(object) || 0).toJSON() };
    }
    const tag = attempt(() => Object.prototype.toString.call(object).slice(8, -1));
    if (tag === 'RegExp') return { r: { p: object.source, f: object.flags } };
    const view = ArrayBuffer.isView(object) && Object.keys(VIEWS).find((key) => VIEWS[key] === tag);
    return view && { ta: { b: /** @type {any} */ (new Uint8Array(object.buffer, object.byteOffset, object.byteLength)).toBase64(), k: view } };
  }

  /** @param {unknown} root @param {(object: object) => string} classify */
  function serialize(root, classify) {
    const ids = new Map();
    /** @param {any} value @returns {object} */
    function write(value) {
      switch (typeof value) {
        case 'string': return { s: value };
        case 'boolean': return { b: value };
        case 'bigint': return { bi: `${value}` };
        case 'number': return Object.is(value, -0) ? { v: '-0' } : Number.isFinite(value) ? { n: value } : { v: `${value}` };
        case 'object': return value ? writeObject(value) : { v: 'null' };
        default: return { v: 'undefined' };
      }
    }
    /** @param {any} object @returns {object} */
    function writeObject(object) {
      if (ids.has(object)) return { ref: ids.get(object) };
      const builtIn = !Array.isArray(object) && writeBuiltIn(object, classify(object));
      if (builtIn) return builtIn;
      const id = ids.set(object, ids.size + 1).size;
      if (Array.isArray(object)) return { a: Array.from({ length: object.length }, (_, index) => write(object[index])), id };
      const entries = Object.keys(object).flatMap((k) => (attempt(() => [object[k]]) ?? []).map((item) => (
        { k, v: k === 'toJSON' && typeof item === 'function' ? { o: [], id: 0 } : write(item) })));
      const [standIn] = (entries.length === 0 && attempt(() => typeof object.toJSON === 'function' && [write(object.toJSON())])) || [];
      return standIn ?? { o: entries, id };
    }
    return JSON.stringify(write(root));
  }

  /** @param {any} a @param {any} b @returns {boolean} */
  function equals(a, b) {
    if (a === b || (a !== a && b !== b)) return true;
    if (Object(a) !== a || Object(b) !== b || typeof a === 'function' || a.constructor !== b.constructor) return false;
    const text = (/** @type {any} */ object) => (Array.isArray(object) ? object.length : attempt(() => `${object.valueOf()}`));
    const keys = Object.keys(a);
    return text(a) === text(b) && keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equals(a[key], b[key]));
  }

  return {
    revive,
    serialize,
    equals,
    /** @param {any} object @param {string} path */
    follow: (object, path) => path.split('.').reduce((holder, key) => holder?.[key], object),
    /** @param {any} object */
    entries: (object) => (Object(object) === object ? Object.keys(object).map((key) => [key, attempt(() => object[key])]) : []),
  };
})();
