// Builds an app into .build/<name>, unless its sources and the lockfile are those of the last build.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

export const APPS_FOLDER = fileURLToPath(new URL('.', import.meta.url));

const HEAD = '<!doctype html><meta charset="utf-8"><base href="/"><link rel="stylesheet" href="main.css">';

function digest(source) {
  const own = fs.readdirSync(source, { recursive: true }).filter((file) => file !== 'flows.mjs').map((file) => path.join(source, file));
  const files = [...own.sort(), path.join(APPS_FOLDER, 'package-lock.json'), fileURLToPath(import.meta.url)];
  const hash = createHash('sha256');
  for (const file of files) if (fs.statSync(file).isFile()) hash.update(fs.readFileSync(file));
  return hash.digest('hex');
}

/** Each script in `source` is an entry point. `body.html` is the page, and `copies` are files of packages. */
async function bundle(source, output, { copies = [] }) {
  fs.writeFileSync(path.join(output, 'main.css'), '');
  await esbuild.build({
    entryPoints: fs.readdirSync(source).filter((file) => /\.(js|jsx|ts)$/.test(file)).map((file) => path.join(source, file)),
    outdir: output,
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    conditions: ['style', 'module'],
    loader: { '.ttf': 'file' },
    tsconfigRaw: { compilerOptions: { experimentalDecorators: true, useDefineForClassFields: false } },
    logLevel: 'error',
  });
  const body = fs.readFileSync(path.join(source, 'body.html'));
  fs.writeFileSync(path.join(output, 'index.html'), `${HEAD}<script type="module" src="main.js"></script>\n${body}`);
  for (const file of copies) fs.copyFileSync(path.join(APPS_FOLDER, 'node_modules', file), path.join(output, path.basename(file)));
}

/** Returns the output folder. `app` is the module of the app's flows, which may export a `build` of its own. */
export async function buildApp(name, app) {
  const [source, output] = [path.join(APPS_FOLDER, name), path.join(APPS_FOLDER, '.build', name)];
  const stamp = path.join(output, digest(source));
  if (!fs.existsSync(stamp)) {
    fs.rmSync(output, { recursive: true, force: true });
    fs.mkdirSync(output, { recursive: true });
    await (app.build ?? bundle)(source, output, app);
    fs.writeFileSync(stamp, '');
  }
  return output;
}
