// DOM, style and layout work on a page of a given size. Each function runs in the page.

export const SIZES = [300, 3000, 30_000];

export const PAGE = `<!doctype html><style>
  .row { display: flex; gap: 8px; padding: 2px } .row:nth-child(odd) { background: #eee }
  .row > b { flex: 1 } .row.picked > b { font-size: 20px } .dark .row { color: #fff }
</style><main></main>`;

/** Runs the workloads in order on one list of `size` elements, and returns the milliseconds of each. */
export function runWorkloads(size) {
  const main = document.querySelector('main');
  const times = {};
  function time(name, work) {
    const started = performance.now();
    work();
    times[name] = performance.now() - started;
  }
  const rows = [];

  time('Build the elements', () => {
    for (let index = 0; index < size / 3; index++) {
      const [row, name, link] = ['div', 'b', 'a'].map((tag) => document.createElement(tag));
      row.className = 'row';
      name.textContent = `Order ${index}`;
      link.setAttribute('href', `#${index}`);
      link.append('Edit');
      row.append(name, link);
      rows.push(main.appendChild(row));
    }
  });
  time('First style and layout', () => main.offsetHeight);
  time('Query and walk', () => {
    for (const link of main.querySelectorAll('.row > a[href]')) link.closest('.row').getAttribute('class');
    for (let index = 0; index < main.children.length; index++) main.children[index].firstChild.textContent.trim();
  });
  time('Measure every row', () => rows.map((row) => row.getBoundingClientRect().top));
  time('Restyle all', () => {
    main.className = 'dark';
    return getComputedStyle(rows.at(-1)).color;
  });
  time('20 edits, each with a layout', () => {
    for (const row of rows.slice(0, 20)) {
      row.classList.add('picked');
      row.getBoundingClientRect();
    }
  });
  time('20 hit tests', () => rows.slice(0, 20).map((_, index) => document.elementFromPoint(50, index * 20)));
  time('Serialise and parse', () => { document.createElement('div').innerHTML = main.innerHTML; });
  time('Remove each row', () => {
    for (const row of rows) row.remove();
    return main.offsetHeight;
  });
  return times;
}
