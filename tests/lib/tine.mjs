// Starts the real binary, and looks at its processes.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { dirname } from 'node:path';
import readline from 'node:readline';
import { fileURLToPath } from 'node:url';

const built = (profile) => process.env.TINE ?? fileURLToPath(new URL(`../../target/${profile}/tine`, import.meta.url));
export const DEBUG_TINE = built('debug');
export const RELEASE_TINE = built('release');

/** With `quiet`, the log is only kept, for `log()`. The other options are those of `spawn`. */
export async function startTine(args = [], binary = DEBUG_TINE, { quiet, mode = ['--fork'], ...options } = {}) {
  const port = args.includes('--socket') || args.includes('--port') ? [] : ['--port', '0'];
  const parent = args.includes('--parent-pid') ? [] : ['--parent-pid', process.pid];
  const child = spawn(binary, ['serve', ...mode, ...port, ...parent, ...args], { stdio: ['ignore', 'pipe', quiet ? 'pipe' : 'inherit'], ...options });
  let log = '';
  child.stderr?.on('data', (data) => log += data);
  const exited = once(child, 'exit');
  for await (const line of readline.createInterface(child.stdout)) {
    const endpoint = line.replace('listening on ', '');
    const get = (path, init) => fetch(endpoint.replace('ws', 'http') + path, init);
    return {
      binary, endpoint, pid: child.pid, exited, get,
      log: () => log,
      status: async () => (await get('/status')).json(),
      stop: async () => child.kill('SIGINT') && exited,
    };
  }
  throw new Error(`tine did not start ${log}`);
}

/** Starts a daemon for the test `t` alone. */
export async function useTine(t, args, options) {
  const tine = await startTine(args, DEBUG_TINE, { quiet: true, ...options });
  t.after(tine.stop);
  return tine;
}

/** Runs the binary to its end. */
export function runTine(args, options) {
  return new Promise((resolve) => {
    execFile(DEBUG_TINE, args, options, (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }));
  });
}

/** A folder with these files, for the test `t` alone. */
export function useFolder(t, files = {}) {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/tine-test-`);
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    fs.writeFileSync(`${folder}/${name}`, content);
  }
  return folder;
}

function readProcess(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return ''; // it has just exited
  }
}

/** A process and all below it. */
export function processTree(root) {
  const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(readProcess(pid, 'status'))?.[1]);
  const all = fs.readdirSync('/proc').map(Number).filter(Boolean).map((pid) => ({ pid, parent: parentOf(pid) }));
  const tree = [root];
  for (const parent of tree) tree.push(...all.filter((entry) => entry.parent === parent).map((entry) => entry.pid));
  return tree;
}

/** The memory of a process tree in MB, with each shared page divided among those who share it. */
export function proportionalMemory(root) {
  return processTree(root).reduce((sum, pid) => sum + Number(/^Pss:\s*(\d+)/m.exec(readProcess(pid, 'smaps_rollup'))?.[1] ?? 0), 0) / 1024;
}

/** The processes below `root` that are a `template`, a `spare` or a `fork`. */
export function processesNamed(root, role) {
  return processTree(root).filter((pid) => readProcess(pid, 'comm') === `tine ${role}\n` && isRunning(pid));
}

export const isRunning = (pid) => /^State:\s*[^ZX\s]/m.test(readProcess(pid, 'status'));
