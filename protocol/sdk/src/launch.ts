import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Daemon } from './daemon.js';
import { TineError } from './errors.js';
import { Address } from './transport.js';

/** Where the npm package has the binary. */
const BUNDLED = fileURLToPath(new URL('../bundle/bin/tine', import.meta.url));
const KEPT_LOG_LENGTH = 8192;

export interface LaunchOptions {
  /** By default `$TINE`, or the one in this package, or `tine` on the `PATH`. */
  binary?: string;
  /** The path of a `tine.toml`. */
  config?: string;
  /** Build folders, by the origin that each stands for. */
  static?: Record<string, string>;
  /** Further options of `tine serve`. */
  args?: string[];
  /** Passes the daemon's log on to stderr. */
  log?: boolean;
}

/** The socket's path becomes part of a URL, and may have 107 bytes. */
function privateFolder() {
  return mkdtempSync(path.join(/^\/[\w/.-]{0,80}$/.test(os.tmpdir()) ? os.tmpdir() : '/tmp', 'tine-'));
}

/** Starts a daemon on a private Unix socket. It ends with this process at the latest, and does not keep it running. */
export async function launch(options: LaunchOptions = {}): Promise<Daemon> {
  const binary = options.binary ?? (process.env.TINE || (existsSync(BUNDLED) ? BUNDLED : 'tine'));
  const folder = privateFolder();
  const socket = path.join(folder, 'socket');
  const child = spawn(binary, [
    'serve', '--fork', '--socket', socket, '--parent-pid', String(process.pid),
    ...options.config ? ['--config', options.config] : [],
    ...Object.entries(options.static ?? {}).flatMap(([origin, files]) => ['--static', `${origin}=${files}`]),
    ...options.args ?? [],
  ], { stdio: ['ignore', 'pipe', 'pipe'] });

  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-KEPT_LOG_LENGTH);
    if (options.log) process.stderr.write(text);
  });
  child.on('error', (error) => log = `${error.message}. Install it, or name it with $TINE or the option \`binary\``);
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  process.on('exit', removeFolder);
  const ended = new Promise((resolve) => child.on('close', resolve)).then(() => {
    process.off('exit', removeFolder);
    removeFolder();
  });
  if (!await Promise.race([new Promise((resolve) => child.stdout.on('data', resolve)), ended])) {
    throw new TineError(`Tine did not start: ${log.trim()}`);
  }

  const handles = [child, child.stdout as Socket, child.stderr as Socket];
  for (const handle of handles) handle.unref();
  return new Daemon(new Address(`ws+unix://${socket}:/`), async () => {
    for (const handle of handles) handle.ref();
    child.kill('SIGINT');
    await ended;
  });
}
