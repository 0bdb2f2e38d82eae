// Databases as a storage state has them, where a key or a value that is more than JSON is encoded as an argument is.

(() => {
  'use strict';

  /** A storage state has no null. @param {any} value @param {Set<object>} seen @returns {boolean} */
  function isPlain(value, seen = new Set()) {
    if (typeof value !== 'object') return ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
    if (!value || seen.has(value) || !['[object Object]', '[object Array]'].includes(Object.prototype.toString.call(value))) return false;
    seen.add(value);
    return Object.values(value).every((item) => isPlain(item, seen));
  }

  /** @param {any[]} databases @param {(holder: any) => object} path @param {(record: any, store: any) => object} record */
  const convert = (databases, path, record) => databases.map((database) => ({
    ...database,
    stores: database.stores.map((/** @type {any} */ store) => ({
      ...store,
      ...path(store),
      indexes: store.indexes.map((/** @type {any} */ index) => ({ ...index, ...path(index) })),
      records: store.records.map((/** @type {any} */ own) => record(own, store)),
    })),
  }));

  return {
    /** @param {any[]} databases @param {(value: unknown) => string} encode */
    write(databases, encode) {
      /** @param {string} name @param {unknown} value */
      const field = (name, value) => (isPlain(value) ? { [name]: value } : { [`${name}Encoded`]: JSON.parse(encode(value)) });
      return JSON.stringify(convert(
        databases,
        ({ keyPath }) => (Array.isArray(keyPath) ? { keyPath: undefined, keyPathArray: keyPath } : { keyPath: keyPath ?? undefined }),
        ({ key, value }, store) => ({ ...((store.keyPath ?? null) === null && field('key', key)), ...field('value', value) }),
      ));
    },
    /** @param {string} text @param {unknown} _ @param {(encoded: unknown) => unknown} decode */
    read: (text, _, decode) => convert(
      JSON.parse(text),
      ({ keyPath, keyPathArray }) => ({ keyPath: keyPathArray ?? keyPath }),
      (record) => ({ key: record.key ?? decode(record.keyEncoded), value: record.value ?? decode(record.valueEncoded) }),
    ),
  };
})();
