// Reads the style sheets that a snapshot of the markup would lack.

(() => {
  'use strict';

  /** @param {CSSStyleSheet} sheet */
  function textOf(sheet) {
    try {
      return [...sheet.cssRules].map((rule) => rule.cssText).join('\n');
    } catch {
      return ''; // it is of another origin
    }
  }

  /** Linked sheets, which are large and seldom edited. @type {WeakMap<CSSStyleSheet, string>} */
  const linked = new WeakMap();

  /** @param {CSSStyleSheet} sheet @param {string[]} recorded */
  function missingText(sheet, recorded) {
    // Libraries that write rules from script leave their element empty.
    if (!sheet.href) return sheet.ownerNode?.textContent?.trim() ? '' : textOf(sheet);
    if (!linked.has(sheet)) linked.set(sheet, recorded.includes(sheet.href) ? '' : textOf(sheet));
    return linked.get(sheet);
  }

  return {
    /** @param {Document | ShadowRoot} tree @param {string[]} recorded The addresses of the sheets that the trace has. */
    unrecorded: (tree, recorded) => [
      ...[...tree.styleSheets].map((sheet) => ({ owner: sheet.ownerNode, text: missingText(sheet, recorded) })),
      ...tree.adoptedStyleSheets.map((sheet) => ({ owner: tree, text: textOf(sheet) })),
    ].filter(({ text }) => text),
  };
})();
