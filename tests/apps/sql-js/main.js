import initSqlJs from 'sql.js';

const { Database } = await initSqlJs({ locateFile: (file) => `/${file}` });
let database = new Database();
database.run(`create table cities (name text, people int); insert into cities values ('Oslo', 700), ('Porto', 230), ('Bern', 130)`);
const [query, table, alert, picker] = ['textarea', 'table', '[role=alert]', 'input'].map((selector) => document.querySelector(selector));

function show(sql) {
  table.replaceChildren();
  try {
    for (const values of database.exec(sql).at(-1)?.values ?? []) table.insertRow().insertCell().textContent = values.join(' ');
  } catch (error) {
    alert.textContent = error.message;
  }
}

document.querySelector('#run').onclick = () => show(query.value);
document.querySelector('#save').onclick = () => {
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob([database.export()])), download: 'cities.db' }).click();
};
picker.onchange = async () => {
  database = new Database(new Uint8Array(await picker.files[0].arrayBuffer()));
  show('select name from cities');
};
show('select name from cities');
