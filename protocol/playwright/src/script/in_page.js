// What a client asks for that a page's own script could do, done as that would.

(() => {
  'use strict';

  /** The interface of each event that has its own. @type {Record<string, string>} */
  const EVENT_TYPES = {
    MouseEvent: 'auxclick click dblclick contextmenu mousedown mouseenter mouseleave mousemove mouseout mouseover mouseup mousewheel',
    KeyboardEvent: 'keydown keyup keypress textInput',
    TouchEvent: 'touchstart touchmove touchend touchcancel',
    PointerEvent: 'pointerover pointerout pointerenter pointerleave pointerdown pointerup pointermove pointercancel gotpointercapture lostpointercapture',
    FocusEvent: 'focus blur',
    DragEvent: 'drag dragstart dragend dragover dragenter dragleave dragexit drop',
    WheelEvent: 'wheel',
    DeviceOrientationEvent: 'deviceorientation deviceorientationabsolute',
    DeviceMotionEvent: 'devicemotion',
  };

  /** @param {EventTarget} target @param {string} type @param {any} details */
  function dispatch(target, type, details) {
    const name = Object.keys(EVENT_TYPES).find((kind) => EVENT_TYPES[kind].split(' ').includes(type)) ?? 'Event';
    const init = { bubbles: true, cancelable: true, composed: true, ...details };
    for (const list of name === 'TouchEvent' ? ['touches', 'targetTouches', 'changedTouches'] : []) {
      init[list] = init[list]?.map((/** @type {any} */ touch) => (touch instanceof Touch ? touch : new Touch({ target, ...touch })));
    }
    return target.dispatchEvent(new (Reflect.get(globalThis, name))(type, init));
  }

  /** Adds an element to the head, and gives it once it has loaded. @param {HTMLElement} element @param {string} [failure] */
  function insert(element, failure) {
    return new Promise((resolve, reject) => {
      const refuse = (/** @type {any} */ event) => reject(new Error(`The Content Security Policy directive "${event.violatedDirective}" has refused it`));
      document.addEventListener('securitypolicyviolation', refuse, { once: true });
      element.addEventListener('load', () => resolve(element));
      element.addEventListener('error', () => (failure ? reject(new Error(failure)) : setTimeout(reject, 0, new Error('It has failed to load'))));
      document.head.append(element);
      if (failure) return;
      // What is inline may have no event of its own, and a refusal is reported in a task.
      const channel = new MessageChannel();
      channel.port1.onmessage = () => (element.textContent?.includes('@import') ? undefined : resolve(element));
      channel.port2.postMessage(null);
    });
  }

  /** @param {string} tag @param {object} properties */
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const NO_SOURCE = 'Provide an object with a `url`, `path` or `content` property';

  return {
    dispatch,
    /** @param {{ url?: string, content?: string, type?: string }} options */
    addScript({ url, content, type }) {
      if (!url && !content) throw new Error(NO_SOURCE);
      if (!url) return insert(create('script', { type: type || 'text/javascript', text: content }));
      return insert(create('script', { src: url, ...(type && { type }) }), `Failed to load script at ${new URL(url, document.baseURI)}`);
    },
    /** @param {{ url?: string, content?: string }} options */
    addStyle({ url, content }) {
      if (!url && !content) throw new Error(NO_SOURCE);
      if (!url) return insert(create('style', { type: 'text/css', textContent: content }));
      return insert(create('link', { rel: 'stylesheet', href: url }), `Failed to load the style sheet at ${url}`);
    },
    /** @param {Element} target @param {File[]} files @param {{ data?: { mimeType: string, value: string }[] }} options @param {number} clientX @param {number} clientY */
    drop(target, files, { data = [] }, clientX, clientY) {
      const details = { clientX, clientY, dataTransfer: new DataTransfer() };
      files.forEach((file) => details.dataTransfer.items.add(file));
      data.forEach(({ mimeType, value }) => details.dataTransfer.setData(mimeType, value));
      dispatch(target, 'dragenter', details);
      const isAccepted = !dispatch(target, 'dragover', details);
      dispatch(target, isAccepted ? 'drop' : 'dragleave', details);
      return isAccepted;
    },
    /** @param {'items' | 'getItem' | 'setItem' | 'removeItem' | 'clear'} operation @param {{ kind: string, name: string, value: string }} options */
    useStorage(operation, { kind, name, value }) {
      const storage = kind === 'local' ? localStorage : sessionStorage;
      if (operation !== 'items') return storage[operation](name, value);
      return Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '').map((key) => ({ name: key, value: storage.getItem(key) }));
    },
  };
})();
