// An ordinary project, which knows nothing of Tine.
import { defineConfig, devices } from '@playwright/test';

const baseURL = `http://127.0.0.1:${process.env.PORT}`;

export default defineConfig({
  testDir: './tests',
  fullyParallel: true,
  retries: 1,
  workers: 4,
  reporter: [['html', { open: 'never' }], ['json', { outputFile: 'results.json' }]],
  expect: { timeout: 2000 },
  use: { baseURL, trace: 'on-first-retry', screenshot: 'only-on-failure' },
  webServer: { command: 'node server.mjs', url: baseURL },
  projects: [
    { name: 'setup', testMatch: /\.setup\./ },
    { name: 'chromium', use: { ...devices['Desktop Chrome'], storageState: '.auth/user.json' }, dependencies: ['setup'] },
  ],
});
