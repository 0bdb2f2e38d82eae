// The test functions of the pages under tests/pages. They use nothing but the language, so any browser runs them.
(() => {
  const TIME_LIMIT_MS = 4000;
  const { setTimeout, clearTimeout } = globalThis;
  const tests = [];

  const isData = (value) => Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
  const show = (value) => (isData(value) || typeof value === 'string'
    ? JSON.stringify(value, (_, item) => (Object(item) === item && !isData(item) ? String(item) : item))
    : String(value));

  function isEqual(a, b) {
    if (!isData(a) || !isData(b)) return a === b || Object.is(a, b);
    const keys = Object.keys(a);
    return Array.isArray(a) === Array.isArray(b) && keys.length === Object.keys(b).length
      && keys.every((key) => key in b && isEqual(a[key], b[key]));
  }

  globalThis.test = (name, body) => tests.push({ name, body });

  globalThis.assertEqual = (actual, expected) => {
    if (!isEqual(actual, expected)) throw new Error(`expected ${show(expected)}, got ${show(actual)}`);
  };

  globalThis.assertThrows = (name, body) => {
    try {
      body();
    } catch (error) {
      return assertEqual(error.name, name);
    }
    throw new Error(`expected a ${name}`);
  };

  globalThis.assertRejects = (name, promise) => promise.then(
    () => { throw new Error(`expected a ${name}`); },
    (error) => assertEqual(error.name, name),
  );

  globalThis.nextEvent = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

  globalThis.runTests = async () => {
    const results = [];
    for (const { name, body } of tests) {
      let timer;
      const limit = new Promise((_, reject) => { timer = setTimeout(reject, TIME_LIMIT_MS, new Error('timed out')); });
      const failure = await Promise.race([(async () => body())(), limit]).then(() => null, (error) => `${error}\n${error?.stack}`);
      clearTimeout(timer);
      results.push({ name, failure });
    }
    return results;
  };
})();
