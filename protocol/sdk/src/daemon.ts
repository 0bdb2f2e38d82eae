import { mkdtemp, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ProfileError, TineError } from './errors.js';
import { Page } from './page.js';
import { encodeRecipe, nameOf, type Recipe } from './recipe.js';
import { steps } from './steps.js';
import { Address, Connection } from './transport.js';

const NOT_FOUND = 404;
const BOOT_FAILED = 422;

export interface ConnectOptions {
  token?: string;
}

export interface PageOptions {
  /** Without one, the page is the daemon's only configured profile, or blank if it has none. */
  as?: string | Profile;
  /** Takes a single-page app to this route first, without a load. */
  route?: string;
}

export interface Profile {
  readonly name: string;
  /** Frees the name for another recipe. Open pages go on. */
  remove(): Promise<void>;
}

const hasStatus = (error: unknown, status: number): error is TineError => error instanceof TineError && error.status === status;

const pathOf = (name: string) => `/profiles/${encodeURIComponent(name)}`;

async function toProfileError(body: string): Promise<ProfileError> {
  const { message, screenshot } = JSON.parse(body) as { message: string; screenshot: string | null };
  if (!screenshot) return new ProfileError(message);
  const file = path.join(await mkdtemp(path.join(os.tmpdir(), 'tine-')), 'failure.png');
  await writeFile(file, screenshot, 'base64');
  return new ProfileError(message, file);
}

/** Connects to a running daemon, by default that of `tine run`. */
export async function connect(endpoint = process.env.TINE_ENDPOINT || 'ws://127.0.0.1:9222', options: ConnectOptions = {}): Promise<Daemon> {
  const address = new Address(endpoint, options.token);
  await address.request('GET', '/json/version');
  return new Daemon(address);
}

export class Daemon implements AsyncDisposable {
  /** Kept to define a profile again that the daemon has retired, or lost in a restart. */
  private readonly recipes = new Map<string, { body: string; base: string | undefined }>();
  private readonly connections = new Set<Connection>();

  constructor(private readonly address: Address, private readonly stop?: () => Promise<void>) {}

  /** For other clients: add `?profile=NAME` for CDP, or `playwright`. */
  get endpoint(): string {
    return `${this.address.prefix}/`;
  }

  /** Boots a page for `page({ as })` to fork. Clients that give the same name and recipe share one boot. */
  async profile(name: string, recipe: Recipe): Promise<Profile> {
    const definition = { body: await encodeRecipe(recipe), base: recipe.base && nameOf(recipe.base) };
    await this.define(name, definition);
    this.recipes.set(name, definition);
    const remove = async () => {
      await this.address.request('DELETE', pathOf(name)).catch((error: unknown) => {
        if (!hasStatus(error, NOT_FOUND)) throw error;
      });
      this.recipes.delete(name);
    };
    return { name, remove };
  }

  private async define(name: string, { body, base }: { body: string; base: string | undefined }): Promise<void> {
    try {
      await this.using(base, () => this.address.request('PUT', pathOf(name), body));
    } catch (error) {
      throw hasStatus(error, BOOT_FAILED) ? await toProfileError(error.message) : error;
    }
  }

  /** Runs `work` a second time if the daemon no longer had a profile of ours. */
  private async using<T>(name: string | undefined, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const definition = name && this.recipes.get(name);
      if (!definition || !hasStatus(error, NOT_FOUND)) throw error;
      await this.define(name, definition);
      return work();
    }
  }

  /** Gives a page in a new fork. */
  async page({ as, route }: PageOptions = {}): Promise<Page> {
    const name = as && nameOf(as);
    const query = name === undefined ? '' : `?profile=${encodeURIComponent(name)}`;
    const connection = await this.using(name, () => Connection.open(this.address, `/${query}`));
    this.connections.add(connection);
    const close = () => {
      this.connections.delete(connection);
      connection.close();
    };
    try {
      const page = await Page.attach(connection, close);
      if (route !== undefined) await page.run([steps.route(route)]);
      return page;
    } catch (error) {
      close();
      throw error;
    }
  }

  /** Closes this client's pages, and stops the daemon if `launch` started it. */
  async close(): Promise<void> {
    for (const connection of this.connections) connection.close();
    this.connections.clear();
    await this.stop?.();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}
