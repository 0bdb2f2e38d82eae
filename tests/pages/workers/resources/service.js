// Reports what it is asked, and answers requests by their path's last part.
importScripts('/reply?content-type=text/javascript&body=self.imported=true');
const options = new URL(location).searchParams;

oninstall = (event) => event.waitUntil(options.has('fail') ? Promise.reject(new Error('no')) : options.has('skip') && skipWaiting());
onactivate = (event) => event.waitUntil(options.has('claim') && clients.claim());

onmessage = async ({ data, source, ports }) => {
  const all = await clients.matchAll({ includeUncontrolled: true });
  (ports[0] ?? source).postMessage([data, self.imported, source.type, all.some((client) => client.id === source.id), serviceWorker.state]);
};

const html = (text) => new Response(text, { headers: { 'content-type': 'text/html' } });
const answers = {
  page: ({ request, clientId, resultingClientId }) => html([request.mode, request.destination, request.redirect, !clientId, !resultingClientId]),
  echo: async ({ request, clientId }) => Response.json([request.method, request.headers.get('x-a'), await request.text(), (await clients.get(clientId)).frameType]),
  stream: () => new Response(new Blob(['ab']).stream().pipeThrough(new TransformStream())),
  redirect: () => Response.redirect('/workers/resources/stream'),
  error: () => Response.error(),
  rejected: () => Promise.reject(new Error('no')),
  opaque: ({ request }) => fetch(new URL(request.url).searchParams.get('url'), { mode: 'no-cors' }),
};

onfetch = (event) => {
  const answer = answers[new URL(event.request.url).pathname.split('/').at(-1)];
  if (answer) event.respondWith(answer(event));
};
