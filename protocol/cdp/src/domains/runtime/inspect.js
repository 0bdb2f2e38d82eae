// Describes a page's values as V8's inspector does, with built-ins that the page has not patched.

(() => {
  'use strict';

  const MAX_DEPTH = 1000;
  const MAX_PREVIEWED = 5;
  const MAX_PREVIEWED_ITEMS = 100;

  /** @param {() => unknown} read */
  function attempt(read) {
    try { return read(); } catch { return undefined; }
  }

  /** @param {any} object */
  function classOf(object) {
    const tag = attempt(() => object[Symbol.toStringTag]);
    const name = attempt(() => Object.getPrototypeOf(object).constructor.name);
    if (typeof name === 'string' && name && name !== 'Object') return name;
    return typeof tag === 'string' ? tag : 'Object';
  }

  /** V8's form of a stack: the message, then a line for each frame. @param {any} error */
  function describeError(error) {
    const [head, stack] = [`${attempt(() => Error.prototype.toString.call(error))}`, attempt(() => error.stack)];
    if (typeof stack !== 'string' || !stack) return head;
    if (!stack.split('\n').every((line) => line.includes('@') || !line)) return stack;
    const frames = stack.split('\n').filter((line) => !line.endsWith('[native code]')).map((line) => {
      const [name, place] = [line.slice(0, line.indexOf('@')), line.slice(line.indexOf('@') + 1) || '<anonymous>'];
      return name && !/^(global|module|eval) code$/.test(name) ? `    at ${name} (${place})` : `    at ${place}`;
    });
    return [head, ...frames].join('\n');
  }

  /** @param {any} node */
  function describeNode(node) {
    if (node.nodeType !== 1) return node.nodeName;
    const classes = (node.getAttribute('class') ?? '').split(/\s+/).filter(Boolean);
    return [`${node.localName}${node.id ? `#${node.id}` : ''}`, ...classes].join('.');
  }

  /** @type {Record<string, (object: any, name: string) => string | false>} A wrong kind of object throws or gives false. */
  const subtypes = {
    array: (array, name) => Array.isArray(array) && `${name}(${array.length})`,
    typedarray: (view, name) => ArrayBuffer.isView(view) && 'length' in view && `${name}(${view.length})`,
    error: (error) => /** @type {any} */ (Error).isError(error) && describeError(error),
    date: (date) => Date.prototype.toString.call(date),
    regexp: (regExp) => `/${Reflect.get(RegExp.prototype, 'source', regExp)}/${regExp.flags}`,
    map: (map, name) => `${name}(${Reflect.get(Map.prototype, 'size', map)})`,
    set: (set, name) => `${name}(${Reflect.get(Set.prototype, 'size', set)})`,
    arraybuffer: (buffer, name) => `${name}(${Reflect.get(ArrayBuffer.prototype, 'byteLength', buffer)})`,
  };

  /** @param {any} object @param {string} kind What the engine knows the object to be. @returns {unknown[]} */
  function describe(object, kind) {
    if (typeof object === 'symbol') return [undefined, undefined, object.toString()];
    if (typeof object === 'function') return [undefined, 'Function', Function.prototype.toString.call(object)];
    const name = kind === 'proxy' ? 'Object' : classOf(object);
    if (kind === 'node') return [kind, name, attempt(() => describeNode(object)) ?? name];
    if (kind === 'error') return [kind, name, describeError(object)];
    if (kind === 'proxy') return [kind, name, 'Proxy(Object)'];
    if (kind) return [kind === 'promise' ? kind : undefined, name, name];
    for (const [subtype, read] of Object.entries(subtypes)) {
      const description = attempt(() => read(object, name));
      if (description) return [subtype, name, description];
    }
    return [undefined, name, name];
  }

  /** Unlike `JSON.stringify`, it ignores `toJSON`. @param {any} value @param {number} depth @returns {string} */
  function toJson(value, depth) {
    if (depth > MAX_DEPTH) throw 'Object reference chain is too long';
    if (typeof value === 'symbol' || typeof value === 'bigint') throw "Object couldn't be returned by value";
    if (value === undefined) return 'null';
    if (Object(value) !== value) return JSON.stringify(value);
    if (Array.isArray(value)) return `[${Array.from(value, (item) => toJson(item, depth + 1))}]`;
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${toJson(item, depth + 1)}`)}}`;
  }

  return {
    describe,
    toJson: (/** @type {unknown} */ value) => toJson(value, 0),
    toBigInt: BigInt,
    /** @param {object} object */
    previewed(object) {
      const keys = Object.keys(object).slice(0, Array.isArray(object) ? MAX_PREVIEWED_ITEMS : MAX_PREVIEWED);
      return keys.map((key) => [key, Object.getOwnPropertyDescriptor(object, key)?.value]);
    },
    /** @param {object} object @param {boolean} ownOnly */
    properties(object, ownOnly) {
      const found = new Map();
      for (let holder = object; holder; holder = ownOnly ? null : Object.getPrototypeOf(holder)) {
        for (const key of Reflect.ownKeys(holder).filter((key) => !found.has(key))) {
          const descriptor = Object.getOwnPropertyDescriptor(holder, key);
          found.set(key, { __proto__: null, ...descriptor, name: String(key), isOwn: holder === object, isData: !!descriptor && 'value' in descriptor });
        }
      }
      return [...found.values()];
    },
  };
})();
