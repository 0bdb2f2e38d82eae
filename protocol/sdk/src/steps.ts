import type { ActionOptions, Mock, SentRequest, Step, StepOptions, Wording } from './notation.js';

type NavigationOptions = ActionOptions & { until?: 'commit' | 'domcontentloaded' | 'load' };
type CheckOptions = StepOptions & { not?: boolean };
type WantedRequest = { url: Wording; method?: string; status?: number; body?: Wording };

/** A function runs in the page, and sees nothing around it but `arg`. Both it and the result travel as JSON. */
type Script<T, Arg> = string | ((arg: Arg) => T);

/** Builds the steps that concern the page as a whole. */
export const steps = {
  /** Gives the response's status. */
  goto: (url: string, options?: NavigationOptions): Step<number> => ({ goto: url, ...options }),
  /** Takes a single-page app to another route, without a load. */
  route: (url: string, options?: ActionOptions): Step<void> => ({ route: url, ...options }),
  history: (move: 'back' | 'forward' | 'reload', options?: NavigationOptions): Step<void> => ({ history: move, ...options }),
  /** The later steps of the same run go to that page. */
  switchTo: (page: 'popup' | 'opener', options?: StepOptions): Step<void> => ({ switch_to: page, ...options }),
  type: (text: string, options?: ActionOptions & { delay?: number }): Step<void> => ({ type: text, ...options }),
  press: (keys: string, options?: ActionOptions & { delay?: number }): Step<void> => ({ press: keys, ...options }),

  expectUrl: (url: Wording, options?: CheckOptions): Step<void> => ({ expect_url: url, ...options }),
  expectTitle: (title: Wording, options?: CheckOptions): Step<void> => ({ expect_title: title, ...options }),
  /** Looks at the requests since the run's first step. */
  expectRequest: (wanted: WantedRequest, options?: StepOptions): Step<SentRequest & { body: string | null }> =>
    ({ expect_request: wanted, ...options }),
  expectNoRequest: (wanted: WantedRequest): Step<void> => ({ expect_request: wanted, not: true }),
  waitFor: <T, Arg = undefined>(script: Script<T, Arg>, arg?: Arg, options?: StepOptions): Step<NonNullable<Awaited<T>>> =>
    ({ wait_for: String(script), arg, ...options }),

  evaluate: <T, Arg = undefined>(script: Script<T, Arg>, arg?: Arg, options?: StepOptions): Step<Awaited<T>> =>
    ({ evaluate: String(script), arg, ...options }),
  /** Gives a PNG file in Base64. */
  screenshot: ({ fullPage }: { fullPage?: boolean } = {}): Step<string> => ({ screenshot: { full_page: fullPage } }),
  mock: (mock: Mock): Step<void> => ({ mock }),
  /** `value` is a prompt's text. */
  acceptDialogs: (value?: string): Step<void> => ({ dialogs: 'accept', value }),
  dismissDialogs: (): Step<void> => ({ dialogs: 'dismiss' }),
};
