import { http, HttpResponse } from 'msw';
import { setupWorker } from 'msw/browser';

const books = [{ title: 'Emma' }];
const worker = setupWorker(
  http.get('/api/books', () => HttpResponse.json(books)),
  http.post('/api/books', async ({ request }) => {
    books.push(Object.fromEntries(await request.formData()));
    return new HttpResponse(null, { status: 201 });
  }),
);
const [form, list, output] = ['form', 'ul', 'output'].map((selector) => document.querySelector(selector));

async function refresh() {
  const response = await fetch('/api/books');
  if (!response.ok) output.value = `Failed with ${response.status}`;
  else list.replaceChildren(...(await response.json()).map(({ title }) => Object.assign(document.createElement('li'), { textContent: title })));
}

form.onsubmit = async (event) => {
  event.preventDefault();
  await fetch('/api/books', { method: 'POST', body: new FormData(form) });
  await refresh();
};
document.querySelector('#break').onclick = () => {
  worker.use(http.get('/api/books', () => new HttpResponse(null, { status: 503 })));
  return refresh();
};
document.querySelector('#version').onclick = async () => { output.value = await (await fetch('/api/version')).text(); };

await worker.start({ quiet: true, onUnhandledRequest: 'bypass' });
await refresh();
