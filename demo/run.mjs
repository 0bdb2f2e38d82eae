// Boots the demo app once in Tine, and runs its Playwright tests on forks of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { RELEASE_TINE, startTine } from '../tests/lib/tine.mjs';
import { serveApp } from './serve.mjs';

const app = await serveApp();
const tine = await startTine(['--prepare', app.url], RELEASE_TINE);
const tests = spawn('npx', ['playwright', 'test', 'demo/orders.spec.mjs', '--reporter=list', '--workers=1'], {
  stdio: 'inherit',
  env: { ...process.env, TINE_ENDPOINT: tine.endpoint },
});
[process.exitCode] = await once(tests, 'exit');
await tine.stop();
app.close();
