import { withUnderscores } from './encode.js';
import type { Step, StepOptions, Wording } from './notation.js';

type TextOptions = StepOptions & { ignoreCase?: boolean };

/** The checks of one locator. Each waits until it holds. */
export class Expectations {
  constructor(private readonly fields: Step) {}

  get not(): Expectations {
    return new Expectations({ ...this.fields, not: !this.fields.not });
  }

  private check(fields: object, options: object = {}): Step<void> {
    return { ...withUnderscores({ ...this.fields, ...fields, ...options }) };
  }

  toBeVisible(options?: StepOptions) { return this.check({ state: 'visible' }, options); }
  toBeHidden(options?: StepOptions) { return this.check({ state: 'hidden' }, options); }
  toBeAttached(options?: StepOptions) { return this.check({ state: 'attached' }, options); }
  toBeEnabled(options?: StepOptions) { return this.check({ state: 'enabled' }, options); }
  toBeDisabled(options?: StepOptions) { return this.check({ state: 'disabled' }, options); }
  toBeEditable(options?: StepOptions) { return this.check({ state: 'editable' }, options); }
  toBeChecked(options?: StepOptions) { return this.check({ state: 'checked' }, options); }
  toBeFocused(options?: StepOptions) { return this.check({ state: 'focused' }, options); }
  toBeEmpty(options?: StepOptions) { return this.check({ state: 'empty' }, options); }

  toBeInViewport({ ratio = 0, ...options }: StepOptions & { ratio?: number } = {}) {
    return this.check({ inViewport: ratio }, options);
  }

  toHaveText(text: Wording | Wording[], options?: TextOptions) { return this.check({ text }, options); }
  toContainText(contains: Wording | Wording[], options?: TextOptions) { return this.check({ contains }, options); }
  toHaveValue(value: Wording, options?: TextOptions) { return this.check({ value }, options); }
  toHaveValues(values: Wording[], options?: TextOptions) { return this.check({ values }, options); }
  toHaveCount(count: number, options?: StepOptions) { return this.check({ count }, options); }
  toHaveAttribute(attribute: string, value?: Wording, options?: StepOptions) { return this.check({ attribute, value }, options); }
  toHaveCSS(css: string, value: Wording, options?: StepOptions) { return this.check({ css, value }, options); }
  toContainClass(names: string, options?: StepOptions) { return this.check({ class: names }, options); }
  toHaveRole(role: string, options?: StepOptions) { return this.check({ role }, options); }
  toHaveAccessibleName(name: Wording, options?: TextOptions) { return this.check({ name }, options); }
  toHaveAccessibleDescription(description: Wording, options?: TextOptions) { return this.check({ description }, options); }
  toMatchAriaSnapshot(aria: string, options?: StepOptions) { return this.check({ aria }, options); }
}
