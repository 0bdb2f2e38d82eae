/**
 * Tests a value against a `pattern` attribute. A pattern that does not compile allows everything.
 * @param {string} pattern
 * @param {string} value
 * @returns {boolean}
 */
(pattern, value) => {
  try {
    new RegExp(pattern, 'v');
    return new RegExp(`^(?:${pattern})$`, 'v').test(value);
  } catch {
    return true;
  }
};
