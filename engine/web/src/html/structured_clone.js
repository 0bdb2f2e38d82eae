// Reads and fills the built-in objects that have internal state, with built-ins that no page has patched.

(() => {
  'use strict';

  /** @param {object} prototype @param {string} name @param {object} object */
  const read = (prototype, name, object) => Reflect.get(prototype, name, object);

  /** @type {Record<string, (object: any) => unknown[]>} Each throws unless the object is of its kind. */
  const readers = {
    Map: (map) => [...Map.prototype.entries.call(map)].flat(),
    Set: (set) => [...Set.prototype.values.call(set)],
    Date: (date) => [Date.prototype.getTime.call(date)],
    RegExp: (regExp) => [read(RegExp.prototype, 'source', regExp), read(RegExp.prototype, 'flags', regExp)],
    Object: (box) => [Boolean.prototype.valueOf.call(box)],
    Number: (box) => [Number.prototype.valueOf.call(box)],
    String: (box) => [String.prototype.valueOf.call(box)],
    BigInt: (box) => [BigInt.prototype.valueOf.call(box)],
  };
  const typedArray = Object.getPrototypeOf(Uint8Array.prototype);

  return {
    /** @param {object} object @returns {unknown[] | undefined} Its constructor's name, then what it holds. */
    describe(object) {
      if (ArrayBuffer.isView(object)) {
        const name = Reflect.get(typedArray, Symbol.toStringTag, object);
        const [prototype, length] = name ? [typedArray, 'length'] : [DataView.prototype, 'byteLength'];
        return [name ?? 'DataView', ...['buffer', 'byteOffset', length].map((key) => read(prototype, key, object))];
      }
      for (const [name, reader] of Object.entries(readers)) {
        try {
          const contents = reader(object);
          return [['Number', 'String', 'BigInt'].includes(name) ? 'Object' : name].concat(/** @type {any} */ (contents));
        } catch { /* not of this kind */ }
      }
      return undefined;
    },
    /** @param {Map<unknown, unknown>} map @param {unknown} key @param {unknown} value */
    setEntry: (map, key, value) => Map.prototype.set.call(map, key, value),
    /** @param {Set<unknown>} set @param {unknown} value */
    addItem: (set, value) => Set.prototype.add.call(set, value),
    /** @param {ArrayBuffer} buffer */
    isDetached: (buffer) => read(ArrayBuffer.prototype, 'detached', buffer),
    /** @param {ArrayBuffer} buffer */
    detach: (buffer) => ArrayBuffer.prototype.transfer.call(buffer),
    toBigInt: BigInt,
  };
})();
