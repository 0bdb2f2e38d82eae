import Sortable from 'sortablejs';

const report = (text) => { document.querySelector('output').value = text; };
for (const list of document.querySelectorAll('ul')) {
  Sortable.create(list, {
    group: 'chores',
    filter: '.locked',
    animation: 100,
    onFilter: ({ item }) => report(`${item.textContent} is locked`),
    onEnd: ({ item, to, newIndex }) => report(`${item.textContent} to ${to.id} at ${newIndex}`),
  });
}
