import { readFile } from 'node:fs/promises';
import { encode, withUnderscores } from './encode.js';
import type { Mock, Step } from './notation.js';

/** As Playwright's `storageState()` gives it. */
export interface StorageState {
  cookies?: object[];
  origins?: { origin: string; localStorage: { name: string; value: string }[]; indexedDB?: object[] }[];
}

/** How to boot a page. It needs `url` or `base`. */
export interface Recipe {
  url?: string;
  /** The profile whose page this one starts from. */
  base?: string | { name: string };
  viewport?: { width: number; height: number };
  locale?: string;
  timezone?: string;
  /** A string is the path of a JSON file. */
  storageState?: string | StorageState;
  headers?: Record<string, string>;
  initScripts?: (string | (() => void) | { path: string })[];
  mocks?: Mock[];
  setup?: readonly Step[];
  /** For each step of the setup, in milliseconds. */
  timeout?: number;
  /** In seconds. */
  maxAge?: number;
  /** `false` serves the page without asking whether the app has been deployed anew. */
  recheck?: boolean;
}

export const nameOf = (profile: string | { name: string }) => typeof profile === 'string' ? profile : profile.name;

/** Unlike `readFile`'s own decoding, this drops a byte order mark. */
const readText = async (path: string) => new TextDecoder().decode(await readFile(path));

function toSource(script: NonNullable<Recipe['initScripts']>[number]) {
  if (typeof script === 'function') return `(${script})()`;
  return typeof script === 'string' ? script : readText(script.path);
}

/** Files are read here, since the daemon may be on another machine. */
export async function encodeRecipe({ base, storageState, initScripts = [], ...others }: Recipe): Promise<string> {
  return encode(withUnderscores({
    ...others,
    base: base && nameOf(base),
    storageState: typeof storageState === 'string' ? JSON.parse(await readText(storageState)) : storageState,
    initScripts: await Promise.all(initScripts.map(toSource)),
  }));
}
