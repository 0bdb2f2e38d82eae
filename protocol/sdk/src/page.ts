import { TineError } from './errors.js';
import type { Report, Step, Values } from './notation.js';
import type { Connection } from './transport.js';

export interface RunOptions {
  /** For each step, in milliseconds; 0 is no limit. */
  timeout?: number;
}

async function findTarget(connection: Connection): Promise<{ targetId: string }> {
  const { targetInfos } = await connection.send<{ targetInfos: { targetId: string; type: string; openerId?: string }[] }>('Target.getTargets');
  const [page, another] = targetInfos.filter((target) => target.type === 'page' && !target.openerId);
  if (another) throw new TineError('The daemon has several profiles. Name one with `as`');
  return page ?? connection.send('Target.createTarget', { url: 'about:blank' });
}

/** A page in a fork of its own. */
export class Page implements AsyncDisposable {
  static async attach(connection: Connection, onClose: () => void): Promise<Page> {
    const { targetId } = await findTarget(connection);
    const { sessionId } = await connection.send<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
    return new Page(connection, sessionId, onClose);
  }

  private constructor(private readonly connection: Connection, private readonly sessionId: string, private readonly onClose: () => void) {}

  /** Runs a scenario in one message, and gives each step's value. Throws a `StepError` at the first that fails. */
  async run<const Steps extends readonly Step[]>(steps: Steps, options?: RunOptions): Promise<Values<Steps>> {
    return (await this.report(steps, options)).steps.map((step) => step.value ?? null) as Values<Steps>;
  }

  /** As `run`, but gives the whole report, with times, requests, dialogs and uncaught errors. */
  async report(steps: readonly Step[], options?: RunOptions): Promise<Report> {
    return await this.send('LP.run', { steps, ...options });
  }

  /** Sends any CDP command to the page. */
  send<T = unknown>(method: string, params?: object): Promise<T> {
    return this.connection.send(method, params, this.sessionId);
  }

  /** Ends the fork. */
  async close(): Promise<void> {
    this.onClose();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}
