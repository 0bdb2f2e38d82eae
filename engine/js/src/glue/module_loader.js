// Connects one realm's internal module loader to the host.

/**
 * @typedef {object} Loader JavaScriptCore's loader object.
 * @property {(specifier: string, referrer?: string) => string} resolve
 * @property {(key: string) => Promise<unknown>} fetch
 * @property {(key: string, source: unknown) => void} provideFetch
 * @property {(key: string) => Promise<string> | void} loadModule
 * @property {(record: object) => string[]} requestedModules
 * @property {(record: object) => (object | undefined)[]} requestedModuleParameters
 * @property {(key: string) => object} ensureRegistered
 * @property {(entry: object) => void} link
 * @property {(key: string) => unknown} linkAndEvaluateModule
 * @property {(specifier: string, referrer: string) => Promise<object>} requestImportModule
 *
 * @typedef {object} Host
 * @property {(specifier: string, base: string) => string} resolve
 * @property {(url: string, isJson: boolean) => Promise<{ url: string, source: string }>} fetch
 * @property {(url: string, source: string) => void} provide
 */

(/** @param {Loader} loader @param {Host} host */ (loader, host) => {
  /** @type {Map<string, string>} The URL of each module whose key is not its URL. */
  const urls = new Map();
  /** @param {string} key */
  const urlOf = (key) => urls.get(key) ?? key;

  /**
   * Catches the source object that `provide` would register under a key of its own making.
   * @param {string} key @param {string} url @param {string} text
   */
  function wrap(key, url, text) {
    const { provideFetch, loadModule } = loader;
    let wrapped;
    loader.provideFetch = (_, source) => { wrapped = source; };
    loader.loadModule = () => {};
    host.provide(url, text);
    Object.assign(loader, { provideFetch, loadModule });
    if (key !== url) urls.set(key, url);
    return wrapped;
  }

  // The same URL is another module as JSON. The loader resolves a module's specifiers just after it has listed them.
  const JSON_KEY = 'json ';
  const { requestedModules } = loader;
  /** @type {Set<string>} */
  let jsonSpecifiers = new Set();
  loader.requestedModules = (record) => {
    const [specifiers, types] = [requestedModules.call(loader, record), loader.requestedModuleParameters(record)];
    jsonSpecifiers = new Set([...specifiers].filter((_, index) => types[index]));
    return specifiers;
  };
  loader.resolve = (specifier, referrer = '') =>
    (jsonSpecifiers.delete(specifier) ? JSON_KEY : '') + host.resolve(specifier, urlOf(referrer));
  loader.fetch = async (key) => {
    const isJson = key.startsWith(JSON_KEY);
    const { url, source } = await host.fetch(isJson ? key.slice(JSON_KEY.length) : key, isJson);
    return wrap(key, url, source);
  };

  /** @param {string} source @param {string} url */
  function loadInline(source, url) {
    const key = `inline module ${urls.size}`;
    loader.provideFetch(key, wrap(key, url, source));
    return loader.loadModule(key);
  }

  return {
    urlOf,
    /** @param {string} url */
    load: (url) => loader.loadModule(url),
    loadInline,
    /**
     * Links a module to empty ones, which compiles it even where it fails. The loader is good for nothing else then.
     * @param {string} source @param {string} url
     */
    async compile(source, url) {
      loader.resolve = (specifier, referrer) => referrer ? 'empty' : specifier;
      loader.fetch = async (key) => wrap(key, key, '');
      loader.link(loader.ensureRegistered(await loadInline(source, url) ?? ''));
    },
    /** @param {string} key */
    evaluate: (key) => loader.linkAndEvaluateModule(key),
    /** @param {string} specifier @param {string} base @param {boolean} isJson */
    import(specifier, base, isJson) {
      jsonSpecifiers = new Set(isJson ? [specifier] : []);
      return loader.requestImportModule(specifier, base);
    },
  };
});
