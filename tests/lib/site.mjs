// A loopback web server for tests.
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';

const TYPES = {
  '.css': 'text/css', '.html': 'text/html; charset=utf-8', '.js': 'text/javascript', '.json': 'application/json',
  '.mjs': 'text/javascript', '.png': 'image/png', '.svg': 'image/svg+xml', '.txt': 'text/plain',
  '.wasm': 'application/wasm', '.xml': 'text/xml',
};

/**
 * `routes` maps a path to markup or to a `(request, response, url)` handler. Other paths are files under `root`.
 * `otherOrigin` reaches the same server under another origin.
 */
export async function serveSite({ root, routes = {} }) {
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, 'http://localhost');
    const route = routes[url.pathname];
    if (typeof route === 'function') return route(request, response, url);
    const body = route ?? (root && await fs.readFile(path.join(root, url.pathname)).catch(() => null));
    response.writeHead(body == null ? 404 : 200, { 'content-type': TYPES[path.extname(url.pathname)] ?? TYPES['.html'] });
    response.end(body ?? 'Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    server,
    origin: `http://127.0.0.1:${port}`,
    otherOrigin: `http://localhost:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Serves a site for the test `t` alone. */
export async function useSite(t, routes) {
  const site = await serveSite({ routes });
  t.after(site.close);
  return site;
}
