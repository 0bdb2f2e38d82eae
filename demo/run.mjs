// Serves the demo app, and runs its Playwright suite a few times under `tine run`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { RELEASE_TINE } from '../tests/lib/tine.mjs';
import { serveApp } from './serve.mjs';

const app = await serveApp();
const command = ['npx', 'playwright', 'test', 'demo/orders.spec.mjs', '--reporter=list', '--workers=1', '--repeat-each=4'];
const run = spawn(RELEASE_TINE, ['run', '--', ...command], { stdio: 'inherit', env: { ...process.env, APP_URL: app.url } });
[process.exitCode] = await once(run, 'exit');
app.close();
