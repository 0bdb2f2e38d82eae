// Starts the real binary, and looks at its processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import readline from 'node:readline';
import { fileURLToPath } from 'node:url';

const built = (profile) => process.env.TINE ?? fileURLToPath(new URL(`../../target/${profile}/tine`, import.meta.url));
export const DEBUG_TINE = built('debug');
export const RELEASE_TINE = built('release');

export async function startTine(args = [], binary = DEBUG_TINE) {
  const port = args.includes('--socket') ? [] : ['--port', '0'];
  const child = spawn(binary, ['serve', '--fork', ...port, '--parent-pid', process.pid, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of readline.createInterface(child.stdout)) {
    const stop = async () => child.kill() && once(child, 'exit');
    return { endpoint: line.replace('listening on ', ''), pid: child.pid, stop };
  }
  throw new Error('tine did not start');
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
