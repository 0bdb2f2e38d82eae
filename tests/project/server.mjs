// A list of notes behind a sign-in.
import http from 'node:http';
import { text } from 'node:stream/consumers';

const STYLE = `body { font: 16px sans-serif; margin: 2em; background: #f4f6fa } h1 { color: #246 } li { padding: .3em }
  button { padding: .4em 1em } .veil { position: fixed; inset: 0; background: #0004 }`;
const page = (body) => `<!doctype html><title>Notes</title><link rel="stylesheet" href="/style.css">${body}`;
const SIGN_IN = page('<h1>Sign in</h1><form method="post" action="/sign-in"><label>Name <input name="name"></label> <button>Sign in</button></form>');
const NOTES = page(`<h1>Notes</h1><ul></ul>
  <form><label>Note <input></label> <button>Add</button></form>
  <p><button onclick="document.body.append(Object.assign(document.createElement('div'), { className: 'veil' }))">Lock</button>
  <p><iframe title="Help" srcdoc="<p>Press Add to keep a note."></iframe>
  <script type="module">
    const show = (note) => document.querySelector('ul').append(Object.assign(document.createElement('li'), { textContent: note }));
    document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      console.log('adding a note');
      show(document.querySelector('input').value);
    };
    (await (await fetch('/api/notes')).json()).forEach(show);
  </script>`);

http.createServer(async (request, response) => {
  const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
  const isSignedIn = /\buser=\w/.test(request.headers.cookie ?? '');
  if (request.url === '/style.css') return send('text/css', STYLE);
  if (request.url === '/api/notes') return isSignedIn ? send('application/json', '["Buy milk"]') : response.writeHead(401).end();
  if (request.url !== '/sign-in') return send('text/html', isSignedIn ? NOTES : SIGN_IN);
  const name = encodeURIComponent(new URLSearchParams(await text(request)).get('name'));
  response.writeHead(303, { 'set-cookie': `user=${name}; HttpOnly`, location: '/' }).end();
}).listen(process.env.PORT, '127.0.0.1');
