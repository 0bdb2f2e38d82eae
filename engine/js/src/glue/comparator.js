// Makes a comparator return a number in the place of a boolean.

/** @typedef {(a: unknown, b: unknown) => unknown} Comparator */

(/** @param {Comparator} compare @returns {Comparator} */ (compare) => (a, b) => {
  'use strict';
  const order = compare(a, b);
  return typeof order === 'boolean' ? +order : order;
});
