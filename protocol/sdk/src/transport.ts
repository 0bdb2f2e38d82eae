// HTTP and CDP, over TCP, TLS or a Unix socket.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import WebSocket from 'ws';
import { encode } from './encode.js';
import { StepError, TineError } from './errors.js';
import type { Report } from './notation.js';

interface Reply {
  id?: number;
  result?: unknown;
  error?: { message: string; data?: Report };
}

const refusal = async (response: http.IncomingMessage) => new TineError((await text(response)).trim(), response.statusCode);

function advise(error: NodeJS.ErrnoException): Error {
  if (error.code !== 'ECONNREFUSED' && error.code !== 'ENOENT') return error;
  return new TineError(`No daemon listens there (${error.message || error.code}). Start one with \`tine serve --fork\`, or use launch()`);
}

/** Where a daemon is. Of the endpoint's own path and query, only a token counts. */
export class Address {
  /** A path can follow it. */
  readonly prefix: string;
  readonly headers: Record<string, string>;
  private readonly socketPath: string | undefined;

  constructor(endpoint: string, token?: string) {
    if (!/^(https?|wss?|ws\+unix):\/\//.test(endpoint) || !URL.canParse(endpoint)) {
      throw new TineError('The endpoint must be a URL such as ws://127.0.0.1:9222 or ws+unix:///path/to/socket:/');
    }
    const url = new URL(endpoint);
    this.socketPath = url.protocol === 'ws+unix:' ? url.pathname.split(':')[0] : undefined;
    this.prefix = this.socketPath ? `ws+unix://${this.socketPath}:` : url.origin.replace(/^http/, 'ws');
    token ??= url.searchParams.get('token')?.replaceAll(' ', '+');
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Gives the body of a reply with status 200. */
  async request(method: string, path: string, body?: string): Promise<string> {
    const url = new URL(path, this.socketPath ? 'http://localhost' : this.prefix.replace(/^ws/, 'http'));
    const options = { method, headers: this.headers, socketPath: this.socketPath, agent: false };
    const request = (url.protocol === 'https:' ? https : http).request(url, options).end(body);
    const [response] = await once(request, 'response').catch((error) => Promise.reject(advise(error))) as [http.IncomingMessage];
    if (response.statusCode !== 200) throw await refusal(response);
    return text(response);
  }
}

/** A CDP connection, which has a fork to itself. */
export class Connection {
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private endReason: string | undefined;

  static open(address: Address, path: string): Promise<Connection> {
    const socket = new WebSocket(address.prefix + path, { headers: address.headers, perMessageDeflate: false, maxPayload: 0 });
    return new Promise((resolve, reject) => {
      socket.on('open', () => resolve(new Connection(socket))).on('error', (error) => reject(advise(error)));
      socket.on('unexpected-response', (_, response) => void refusal(response).then(reject, reject));
    });
  }

  private constructor(private readonly socket: WebSocket) {
    socket.on('message', (data) => {
      const reply = JSON.parse(String(data)) as Reply;
      if (reply.id !== undefined) this.waiting.get(reply.id)?.(reply);
    });
    socket.on('close', (_, reason) => this.end(String(reason) || 'The connection to Tine was lost'));
  }

  private end(reason: string) {
    const message = this.endReason ??= reason;
    for (const settle of this.waiting.values()) settle({ error: { message } });
  }

  async send<T>(method: string, params?: object, sessionId?: string): Promise<T> {
    if (this.endReason) throw new TineError(this.endReason);
    const id = ++this.lastId;
    this.socket.send(encode({ id, method, params, sessionId }));
    const { result, error } = await new Promise<Reply>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    // Made here, so that the stack leads to the caller.
    if (error) throw error.data?.failure ? new StepError(error.message, error.data) : new TineError(error.message);
    return result as T;
  }

  close() {
    this.end('The page has been closed');
    this.socket.terminate();
  }
}
