import { Dexie, liveQuery } from 'dexie';

const database = new Dexie('club');
database.version(1).stores({ members: '++id, &name, age' });
database.on('populate', () => database.members.add({ name: 'Ada', age: 36 }));

const complain = (error) => { document.querySelector('[role=alert]').textContent = error.name; };
liveQuery(() => database.members.where('age').aboveOrEqual(18).toArray()).subscribe((adults) => {
  document.querySelector('ul').replaceChildren(...adults.map(({ name }) => Object.assign(document.createElement('li'), { textContent: name })));
});
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  const { name, age } = Object.fromEntries(new FormData(event.target));
  database.members.add({ name, age: Number(age) }).then(() => event.target.reset(), complain);
};
document.querySelector('#import').onclick = () => database.transaction('rw', database.members, async () => {
  for (const name of ['Kim', 'Ada']) await database.members.add({ name, age: 50 });
}).catch(complain);
