// Tells and makes the objects that VMs can share, with built-ins that no page has patched.

(() => {
  'use strict';

  const { Memory, Module } = Reflect.get(globalThis, 'WebAssembly');
  const EMPTY_MODULE = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

  // The page's constructor only lends its realm and its prototype, so the page never sees the object.
  return {
    /** @param {any} global */
    blankBuffer: (global) => Reflect.construct(SharedArrayBuffer, [0], global.SharedArrayBuffer),
    /** @param {any} global */
    blankMemory: (global) => Reflect.construct(Memory, [{ initial: 0, maximum: 1, shared: true }], global.WebAssembly.Memory),
    /** @param {any} global */
    blankModule: (global) => Reflect.construct(Module, [EMPTY_MODULE], global.WebAssembly.Module),

    /** True for a module, and for a memory its buffer. Throws for anything else. @param {object} object */
    inspect(object) {
      try {
        return Reflect.get(Memory.prototype, 'buffer', object);
      } catch {
        return Boolean(Module.imports(object));
      }
    },
  };
})();
