// Builds the demo app and serves it on loopback.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { serveSite } from '../tests/lib/site.mjs';

const CUSTOMERS = ['Bakery', 'Florist', 'Garage', 'Library', 'Pharmacy'];

export async function serveApp() {
  const root = fileURLToPath(new URL('app', import.meta.url));
  const { outputFiles: [bundle] } = await build({
    entryPoints: [`${root}/main.jsx`], bundle: true, minify: true, jsx: 'automatic', write: false,
  });
  const orders = Array.from({ length: 200 }, (_, index) => ({
    id: index + 1, customer: CUSTOMERS[index % CUSTOMERS.length], total: 20 + ((index * 37) % 400),
  }));
  const site = await serveSite({ root, routes: { '/main.js': bundle.text, '/api/orders': JSON.stringify(orders) } });
  return { url: `${site.origin}/index.html`, close: site.close };
}
