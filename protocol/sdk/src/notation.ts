// The JSON that the daemon reads and writes.

declare const gives: unique symbol;

/** One step of a scenario, which gives a `T`. The builders make these, and a plain object in the notation works too. */
export interface Step<T = unknown> {
  readonly [gives]?: T;
  readonly [key: string]: unknown;
}

/** What each step of a list gives. */
export type Values<Steps extends readonly Step[]> = {
  -readonly [Index in keyof Steps]: Steps[Index] extends Step<infer T> ? T : unknown;
};

export type Wording = string | RegExp;

export interface StepOptions {
  /** In milliseconds; 0 is no limit. */
  timeout?: number;
}

export interface ActionOptions extends StepOptions {
  /** `false` goes on to the next step without waiting for the page to finish reacting. */
  settle?: boolean;
}

export interface Mock {
  /** A glob, which matches on any origin if it starts with `/`. */
  url: Wording;
  method?: string;
  /** How many requests it answers. */
  times?: number;
  status?: number;
  headers?: Record<string, string>;
  body?: string;
  json?: unknown;
  /** Makes the request fail. */
  abort?: boolean;
}

export interface SentRequest {
  method: string;
  url: string;
  status?: number;
  failure?: string;
}

export interface Report {
  /** Those that succeeded. */
  steps: { value?: unknown; ms: number }[];
  failure?: { step: number; message: string };
  requests: SentRequest[];
  dialogs: { kind: 'alert' | 'confirm' | 'prompt' | 'beforeunload'; message: string }[];
  /** Uncaught exceptions of the page's scripts. */
  errors: string[];
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
