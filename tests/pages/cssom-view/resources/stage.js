// Puts markup on an empty page, and reads boxes as [x, y, width, height] in whole pixels.
globalThis.show = (markup) => {
  document.body.style.cssText = 'margin: 0; font: 16px/24px "Liberation Sans"';
  document.body.innerHTML = `<style>div { width: 100px; height: 100px }</style>${markup}`;
  scrollTo(0, 0);
};

const $ = (id) => document.getElementById(id);
const numbers = ({ x, y, width, height }) => [x, y, width, height].map((value) => Math.round(value) + 0);
globalThis.box = (id) => numbers($(id).getBoundingClientRect());
globalThis.hit = (x, y) => document.elementFromPoint(x, y).id;
globalThis.tall = '<p style="height: 3000px; margin: 0"></p>';
