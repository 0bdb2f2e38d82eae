// The Web interfaces that the streams use. They are written in Rust.

declare class AbortSignal {
  readonly aborted: boolean;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

declare class DOMException extends Error {
  constructor(message: string, name: string);
}

declare class MessagePort {
  postMessage(message: unknown): void;
  addEventListener(type: string, listener: (event: { data: any }) => void): void;
  start(): void;
  close(): void;
}
