import type { Report } from './notation.js';

export class TineError extends Error {
  override name = 'TineError';

  /** `status` is the daemon's HTTP status, if it refused a request. */
  constructor(message: string, readonly status?: number) {
    super(message);
  }
}

/** A step of a scenario failed. */
export class StepError extends TineError {
  override name = 'StepError';

  constructor(message: string, readonly report: Report) {
    super(message);
  }
}

/** A profile did not boot. */
export class ProfileError extends TineError {
  override name = 'ProfileError';

  /** `screenshot` is the path of a PNG file that shows the page at that moment. */
  constructor(message: string, readonly screenshot?: string) {
    super(screenshot ? `${message}\nScreenshot: ${screenshot}` : message);
  }
}
