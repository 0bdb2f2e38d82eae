// Values as Playwright writes them, read and written with built-ins that the page has not patched.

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
        case 'ta': case 'ab': {
          const { buffer } = new global.Uint8Array(/** @type {any} */ (Uint8Array).fromBase64(content.b));
          return kind === 'ab' ? buffer : new global[VIEWS[content.k]](buffer);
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

  /** @param {any} object @param {string} kind What the engine knows the object to be. @param {boolean} isForStorage */
  function writeBuiltIn(object, kind, isForStorage) {
    switch (kind) {
      case 'plain': return undefined;
      case 'Window': case 'Document': case 'Node': return { s: `ref: <${kind}>` };
      case 'URL': return { u: object.href };
      case 'Error': return writeError(object);
      case 'Date': return { d: new Date(Date.prototype.getTime.call(object) || 0).toJSON() };
    }
    const tag = attempt(() => Object.prototype.toString.call(object).slice(8, -1));
    if (tag === 'RegExp') return { r: { p: object.source, f: object.flags } };
    if (tag === 'ArrayBuffer' && isForStorage) return { ab: { b: /** @type {any} */ (new Uint8Array(object)).toBase64() } };
    const view = ArrayBuffer.isView(object) && Object.keys(VIEWS).find((key) => VIEWS[key] === tag);
    return view && { ta: { b: /** @type {any} */ (new Uint8Array(object.buffer, object.byteOffset, object.byteLength)).toBase64(), k: view } };
  }

  /** @param {unknown} root @param {(object: object) => string} classify @param {boolean} isForStorage */
  function serialize(root, classify, isForStorage) {
    const ids = new Map();
    /** @param {any} value @returns {unknown} */
    function write(value) {
      switch (typeof value) {
        case 'string': return isForStorage ? value : { s: value };
        case 'boolean': return isForStorage ? value : { b: value };
        case 'bigint': return { bi: `${value}` };
        case 'number':
          if (Object.is(value, -0)) return { v: '-0' };
          if (!Number.isFinite(value)) return { v: `${value}` };
          return isForStorage ? value : { n: value };
        case 'object': return value ? writeObject(value) : { v: 'null' };
        default: return { v: 'undefined' };
      }
    }
    /** @param {any} object @returns {unknown} */
    function writeObject(object) {
      if (ids.has(object)) return { ref: ids.get(object) };
      const builtIn = !Array.isArray(object) && writeBuiltIn(object, classify(object), isForStorage);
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
