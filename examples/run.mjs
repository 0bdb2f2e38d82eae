// Runs each example against the demo app, as docs/tools.md shows it.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import readline from 'node:readline';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { serveApp } from '../demo/serve.mjs';
import { DEBUG_TINE, startTine } from '../tests/lib/tine.mjs';

const app = await serveApp();
const tine = await startTine(['--prepare', app.url], DEBUG_TINE, { quiet: true });
after(() => Promise.all([tine.stop(), app.close()]));

const here = (path) => new URL(path, import.meta.url).pathname;
const env = { ...process.env, APP_URL: app.url, TINE_URL: tine.endpoint, PYTHONPATH: here('../.tools/pytest'), PYTHONDONTWRITEBYTECODE: '1' };
const run = async (folder, file, ...args) => (await promisify(execFile)(file, args, { cwd: here(folder), env })).stdout;

test('Puppeteer', () => run('puppeteer', 'node', 'delete-order.mjs'));

test('pytest-playwright', async () => {
  const command = ['python3', '-m', 'pytest', '-p', 'no:cacheprovider', '--base-url', new URL(app.url).origin];
  assert.match(await run('pytest', DEBUG_TINE, 'run', '--', ...command), /1 passed/);
});

test('playwright-bdd', async () => {
  await run('gherkin', 'npx', 'bddgen');
  assert.match(await run('gherkin', DEBUG_TINE, 'run', '--', 'npx', 'playwright', 'test'), /1 passed/);
});

/** Starts the server that mcp.json names, and gives a way to call its tools. */
async function startAgentSession(t) {
  const { command, args } = JSON.parse(fs.readFileSync(here('mcp/mcp.json'))).mcpServers.app;
  const output = fs.mkdtempSync(`${os.tmpdir()}/tine-mcp-`);
  const own = args.map((word) => word.replace('ws://127.0.0.1:9222', tine.endpoint));
  const server = spawn(command, [...own, '--output-dir', output], { cwd: here('mcp'), stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => [server.stdin.end(), fs.rmSync(output, { recursive: true })]);
  const lines = readline.createInterface(server.stdout)[Symbol.asyncIterator]();
  async function ask(method, params) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === 1) return message.result;
    }
  }
  await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'example', version: '1' } });
  return async (name, input = {}) => (await ask('tools/call', { name, arguments: input })).content[0].text;
}

test('@playwright/mcp, with a fork for each session', async (t) => {
  const [first, second] = [await startAgentSession(t), await startAgentSession(t)];
  const [, target] = /button "Delete 3" \[ref=(\w+)\]/.exec(await first('browser_snapshot'));
  await first('browser_click', { element: 'Delete 3', target });
  assert.match(await first('browser_snapshot'), /199 orders/);
  assert.match(await second('browser_snapshot'), /200 orders/);
});

test('chromiumoxide', async () => assert.match(await run('rust', 'cargo', 'test', '--locked'), /1 passed/));
