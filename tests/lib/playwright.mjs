// Connects to Tine over Playwright's own protocol.
import { chromium } from 'playwright-core';
import { serveSite } from './site.mjs';
import { useTine } from './tine.mjs';

/** Starts a site and a daemon for one test. `newPage(options)` gives a page in a context of its own. */
export async function useRelay(t, routes, args = []) {
  const site = await serveSite({ routes });
  t.after(site.close);
  const tine = await useTine(t, typeof args === 'function' ? args(site) : args);
  const connect = (query = '') => chromium.connect(`${tine.endpoint}/playwright${query}`);
  const browser = await connect();
  const status = async () => (await fetch(`${tine.endpoint.replace('ws:', 'http:')}/status`)).json();
  return { site, tine, browser, connect, status, newPage: (options) => browser.newPage({ baseURL: site.origin, ...options }) };
}
