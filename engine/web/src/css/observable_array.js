// https://webidl.spec.whatwg.org/#js-observable-array

(
  /**
   * @param {unknown[]} items
   * @param {(items: unknown[]) => void} commit Hears of each change before it is made, and throws to refuse it.
   */
  (items, commit) => {
    'use strict';

    /** @param {string | symbol} key */
    const isIndex = (key) => typeof key === 'string' && `${Number(key) >>> 0}` === key;

    return new Proxy(items, {
      set(_, key, value) {
        if (key === 'length' || isIndex(key)) {
          if (Number(key === 'length' ? value : key) > items.length) return false;
          commit(Object.assign([...items], { [key]: value }));
        }
        return Reflect.set(items, key, value);
      },
      deleteProperty(_, key) {
        if (!isIndex(key)) return Reflect.deleteProperty(items, key);
        if (Number(key) !== items.length - 1) return false;
        commit(items.slice(0, -1));
        items.length--;
        return true;
      },
      preventExtensions: () => false,
    });
  }
);
