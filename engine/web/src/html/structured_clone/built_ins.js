// Reads and fills the built-in objects that have internal state, with built-ins that no page has patched.

(() => {
  'use strict';

  /** @param {object} prototype @param {string} name @param {object} object */
  const read = (prototype, name, object) => Reflect.get(prototype, name, object);

  /** @type {Record<string, (object: any) => unknown[]>} Each throws unless the object is of its kind. */
  const readers = {
    Date: (date) => [Date.prototype.getTime.call(date)],
    Map: (map) => [...Map.prototype.entries.call(map)].flat(),
    Set: (set) => [...Set.prototype.values.call(set)],
    RegExp: (regExp) => [read(RegExp.prototype, 'source', regExp), read(RegExp.prototype, 'flags', regExp)],
    Object: (box) => [Boolean.prototype.valueOf.call(box)],
    Number: (box) => [Number.prototype.valueOf.call(box)],
    String: (box) => [String.prototype.valueOf.call(box)],
    BigInt: (box) => [BigInt.prototype.valueOf.call(box)],
  };
  const typedArray = Object.getPrototypeOf(Uint8Array.prototype);

  /** @param {ArrayBufferView} view */
  const prototypeOf = (view) => read(typedArray, /** @type {any} */ (Symbol.toStringTag), view) ? typedArray : DataView.prototype;

  /**
   * Whether a view's length follows its buffer's. Only resizing the buffer for a moment shows that.
   * @param {ArrayBufferView} view @param {ArrayBuffer} buffer
   */
  function tracksLength(view, buffer) {
    if (!read(ArrayBuffer.prototype, 'resizable', buffer)) return false;
    const [size, limit] = ['byteLength', 'maxByteLength'].map((key) => read(ArrayBuffer.prototype, key, buffer));
    const measure = () => read(prototypeOf(view), 'byteLength', view);
    const [length, resize] = [measure(), ArrayBuffer.prototype.resize.bind(buffer)];
    if (size < limit) {
      resize(Math.min(limit, size + BigInt64Array.BYTES_PER_ELEMENT));
      const hasGrown = measure() > length;
      resize(size);
      return hasGrown;
    }
    if (size === 0) return false;
    const [bytes, last] = [new Uint8Array(buffer), new Uint8Array(buffer)[size - 1]];
    resize(size - 1);
    const hasShrunk = isInBounds(view) && measure() < length;
    resize(size);
    bytes[size - 1] = last;
    return hasShrunk;
  }

  /** @param {ArrayBufferView} view */
  function isInBounds(view) {
    try {
      if (prototypeOf(view) === typedArray) typedArray.at.call(view, 0); else read(DataView.prototype, 'byteLength', view);
      return true;
    } catch {
      return false;
    }
  }

  return {
    /** @param {object} object @returns {unknown[] | undefined} Its constructor's name, then what it holds. */
    describe(object) {
      if (ArrayBuffer.isView(object)) {
        if (!isInBounds(object)) return undefined;
        const name = Reflect.get(typedArray, Symbol.toStringTag, object);
        const [buffer, offset, length] = ['buffer', 'byteOffset', name ? 'length' : 'byteLength'].map((key) => read(prototypeOf(object), key, object));
        return [name ?? 'DataView', buffer, offset, !isShared(buffer) && tracksLength(object, buffer) ? undefined : length];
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
    /** @param {Date} date */
    timeOf: (date) => Date.prototype.getTime.call(date),
    /** The value of an own data property, in an array. @param {object} object @param {string} name */
    ownData(object, name) {
      const descriptor = Object.getOwnPropertyDescriptor(object, name);
      return descriptor && 'value' in descriptor ? [descriptor.value] : undefined;
    },
    /** @param {ArrayBuffer | ArrayBufferView} source */
    isDetached(source) {
      const buffer = ArrayBuffer.isView(source) ? read(prototypeOf(source), 'buffer', source) : source;
      return read(ArrayBuffer.prototype, 'detached', buffer);
    },
    /** Throws for a shared buffer. @param {ArrayBuffer} buffer */
    growthLimit: (buffer) => read(ArrayBuffer.prototype, 'resizable', buffer) ? read(ArrayBuffer.prototype, 'maxByteLength', buffer) : undefined,
    /** @param {ArrayBuffer} buffer */
    detach: (buffer) => ArrayBuffer.prototype.transfer.call(buffer, 0),
    toBigInt: BigInt,
  };

  /** @param {ArrayBuffer} buffer */
  function isShared(buffer) {
    try {
      read(ArrayBuffer.prototype, 'resizable', buffer);
      return false;
    } catch {
      return true;
    }
  }
})();
