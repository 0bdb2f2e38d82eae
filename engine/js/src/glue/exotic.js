// The proxy traps of objects with indexed or named properties.

(
  /**
   * @param {(target: object) => number} indexCount
   * @param {(target: object, index: number) => unknown} getIndex
   * @param {(target: object, index: number, value: unknown) => boolean} setIndex
   * @param {(target: object) => string[]} names
   * @param {(target: object, name: string) => unknown} getNamed
   * @param {(target: object, name: string, value: unknown) => boolean} setNamed
   * @param {(target: object, name: string) => boolean} deleteNamed
   * @param {(target: object, name: string) => boolean} hasNamed
   */
  (indexCount, getIndex, setIndex, names, getNamed, setNamed, deleteNamed, hasNamed) => {
    'use strict';

    /** @param {number} kinds @returns {ProxyHandler<object>} */
    function createHandler(kinds) {
      const [named, enumerable, writable, overriding, indexed, fixed] = [1, 2, 4, 8, 16, 32].map((bit) => (kinds & bit) !== 0);

      /** @param {object} target @param {string | symbol} key */
      const isFixed = (target, key) => fixed && typeof key === 'string' && !(key in target) && hasNamed(target, key);

      /** @param {string | symbol} key @returns {number} -1 unless the key is an index */
      function toIndex(key) {
        if (!indexed || typeof key !== 'string' || key.charCodeAt(0) > 57) return -1;
        const index = Number(key) >>> 0;
        return index < 0xffffffff && `${index}` === key ? index : -1;
      }

      /** @param {object} target @param {string | symbol} key */
      function visibleNamed(target, key) {
        if (!named || typeof key !== 'string') return undefined;
        return (overriding ? Object.hasOwn(target, key) : key in target) ? undefined : getNamed(target, key);
      }

      /** @param {object} target @param {string | symbol} key */
      function lookUp(target, key) {
        const index = toIndex(key);
        return index >= 0 ? getIndex(target, index) : visibleNamed(target, key);
      }

      return {
        get(target, key, receiver) {
          const value = lookUp(target, key);
          return value === undefined ? Reflect.get(target, key, receiver) : value;
        },
        has: (target, key) => key in target || isFixed(target, key) || lookUp(target, key) !== undefined,
        set(target, key, value, receiver) {
          if (proxies.get(target) === receiver) {
            const index = toIndex(key);
            if (index >= 0) return setIndex(target, index, value);
            if (writable && typeof key === 'string' && (!fixed || isFixed(target, key))) return setNamed(target, key, value);
          }
          return Reflect.set(target, key, value, receiver);
        },
        getOwnPropertyDescriptor(target, key) {
          const value = lookUp(target, key);
          if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, key);
          const isIndex = toIndex(key) >= 0;
          return { value, writable: writable && !isIndex, enumerable: enumerable || isIndex, configurable: true };
        },
        defineProperty(target, key, descriptor) {
          const [index, isData] = [toIndex(key), 'value' in descriptor || 'writable' in descriptor];
          if (index >= 0) return isData && setIndex(target, index, descriptor.value);
          if (named && !fixed && typeof key === 'string' && (overriding || !Object.hasOwn(target, key))) {
            if (writable) return isData && setNamed(target, key, descriptor.value);
            if (getNamed(target, key) !== undefined) return false;
          }
          return Reflect.defineProperty(target, key, descriptor);
        },
        deleteProperty(target, key) {
          const index = toIndex(key);
          if (index >= 0) return index >= indexCount(target);
          if (!fixed && visibleNamed(target, key) !== undefined) return writable && deleteNamed(target, String(key));
          return Reflect.deleteProperty(target, key);
        },
        ownKeys: (target) => [...new Set([
          ...Array.from({ length: indexCount(target) }, (_, index) => `${index}`),
          ...names(target).filter((name) => overriding || !(name in target)),
          ...Reflect.ownKeys(target),
        ])],
        preventExtensions: () => false,
      };
    }

    /** @type {WeakMap<object, object>} */
    const proxies = new WeakMap();
    /** @type {ProxyHandler<object>[]} */
    const handlers = [];

    return (/** @type {object} */ target, /** @type {number} */ kinds) => {
      const proxy = new Proxy(target, handlers[kinds] ??= createHandler(kinds));
      proxies.set(target, proxy);
      return proxy;
    };
  }
);
