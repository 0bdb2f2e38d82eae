// Holds a document still for a screenshot.

(() => {
  'use strict';

  /** @param {Document | ShadowRoot} root @returns {(Document | ShadowRoot)[]} */
  const treesIn = (root) => [root, ...[...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? treesIn(shadowRoot) : []))];

  return {
    areFontsLoading: () => document.fonts.status === 'loading',

    /** Gives the function that takes it all back. @param {string} css @param {boolean} stopsAnimations */
    prepare(css, stopsAnimations) {
      const trees = treesIn(document);
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      const styled = css ? trees : [];
      for (const tree of styled) tree.adoptedStyleSheets = [...tree.adoptedStyleSheets, sheet];

      const listening = new AbortController();
      /** @type {Animation[]} */
      const endless = [];
      for (const tree of stopsAnimations ? trees : []) {
        const stopAll = () => {
          for (const animation of tree.getAnimations().filter(({ effect, playbackRate }) => effect && playbackRate !== 0)) {
            if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
              animation.finish();
            } else {
              animation.cancel();
              endless.push(animation);
            }
          }
        };
        stopAll();
        for (const type of ['animationstart', 'transitionrun']) tree.addEventListener(type, stopAll, { signal: listening.signal });
      }

      return () => {
        listening.abort();
        for (const tree of styled) tree.adoptedStyleSheets = tree.adoptedStyleSheets.filter((other) => other !== sheet);
        for (const animation of endless) animation.play();
      };
    },
  };
})();
