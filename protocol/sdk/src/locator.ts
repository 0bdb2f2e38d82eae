import { withUnderscores } from './encode.js';
import { Expectations } from './expectations.js';
import type { ActionOptions, Box, Step, StepOptions, Wording } from './notation.js';

type Exactness = { exact?: boolean };
type Forcible = ActionOptions & { force?: boolean };
type Aimed = Forcible & { position?: { x: number; y: number } };
type PointerOptions = Aimed & { modifiers?: ('Alt' | 'Control' | 'ControlOrMeta' | 'Meta' | 'Shift')[] };
type ClickOptions = PointerOptions & { button?: 'left' | 'middle' | 'right'; delay?: number };
type KeyOptions = ActionOptions & { delay?: number };
type Choice = string | { value?: string; label?: string; index?: number };
type Upload = string | ({ name: string; type?: string } & ({ text: string } | { base64: string }));

export interface RoleOptions extends Exactness {
  name?: Wording;
  description?: Wording;
  checked?: boolean | 'mixed';
  pressed?: boolean | 'mixed';
  selected?: boolean;
  expanded?: boolean;
  disabled?: boolean;
  level?: number;
  includeHidden?: boolean;
}

export interface Filter {
  has?: Locator;
  hasNot?: Locator;
  hasText?: Wording;
  hasNotText?: Wording;
  visible?: boolean;
}

/** Where elements are looked for: the page, the inside of an element, or a frame. */
export class Scope {
  constructor(private readonly place: { within?: Locator; frame?: Locator }) {}

  private find(fields: object): Locator {
    return new Locator({ ...this.place, ...fields });
  }

  role(role: string, options?: RoleOptions) { return this.find({ role, ...options }); }
  text(text: Wording, options?: Exactness) { return this.find({ text, ...options }); }
  label(label: Wording, options?: Exactness) { return this.find({ label, ...options }); }
  placeholder(placeholder: Wording, options?: Exactness) { return this.find({ placeholder, ...options }); }
  alt(alt: Wording, options?: Exactness) { return this.find({ alt, ...options }); }
  title(title: Wording, options?: Exactness) { return this.find({ title, ...options }); }
  testId(testId: Wording) { return this.find({ testId }); }
  css(css: string) { return this.find({ css }); }
  xpath(xpath: string) { return this.find({ xpath }); }
  /** Any selector of Playwright's. */
  selector(selector: string) { return this.find({ selector }); }
}

export const by = new Scope({});

/** Describes an element. Its methods only build steps, which do nothing until a page runs them. */
export class Locator {
  constructor(private readonly fields: object) {}

  toJSON() { return withUnderscores(this.fields); }

  /** Looks inside this element. */
  get by() { return new Scope({ within: this }); }
  /** Looks inside the document of this `<iframe>`. */
  get frame() { return new Scope({ frame: this }); }
  get expect() { return new Expectations({ expect: this }); }

  filter(filter: Filter) { return new Locator({ within: this, ...filter }); }
  and(and: Locator) { return new Locator({ within: this, and }); }
  or(or: Locator) { return new Locator({ within: this, or }); }
  nth(nth: number) { return new Locator({ within: this, nth }); }
  first() { return this.nth(0); }
  last() { return this.nth(-1); }

  click(options?: ClickOptions): Step<void> { return { click: this, ...options }; }
  dblclick(options?: ClickOptions): Step<void> { return { dblclick: this, ...options }; }
  hover(options?: PointerOptions): Step<void> { return { hover: this, ...options }; }
  tap(options?: PointerOptions): Step<void> { return { tap: this, ...options }; }
  check(options?: PointerOptions): Step<void> { return { check: this, ...options }; }
  uncheck(options?: PointerOptions): Step<void> { return { uncheck: this, ...options }; }
  dragTo(to: Locator, options?: Aimed & { steps?: number }): Step<void> { return { drag: this, to, ...options }; }
  fill(value: string, options?: Forcible): Step<void> { return { fill: this, value, ...options }; }
  type(text: string, options?: KeyOptions): Step<void> { return { type: text, on: this, ...options }; }
  press(keys: string, options?: KeyOptions): Step<void> { return { press: keys, on: this, ...options }; }
  /** Gives the values that are selected afterwards. */
  select(option: Choice | Choice[], options?: Forcible): Step<string[]> { return { select: this, option, ...options }; }
  /** A string is a path on the daemon's machine. */
  upload(files: Upload | Upload[], options?: ActionOptions): Step<void> { return { upload: this, files, ...options }; }
  focus(options?: ActionOptions): Step<void> { return { focus: this, ...options }; }
  blur(options?: ActionOptions): Step<void> { return { blur: this, ...options }; }
  scrollIntoView(options?: ActionOptions): Step<void> { return { scroll: this, ...options }; }

  text(options?: StepOptions): Step<string> { return { read: this, ...options }; }
  allTexts(): Step<string[]> { return { read: this, all: true }; }
  innerText(options?: StepOptions): Step<string> { return { read: this, what: 'inner_text', ...options }; }
  html(options?: StepOptions): Step<string> { return { read: this, what: 'html', ...options }; }
  value(options?: StepOptions): Step<string> { return { read: this, what: 'value', ...options }; }
  attribute(attribute: string, options?: StepOptions): Step<string | null> { return { read: this, attribute, ...options }; }
  style(css: string, options?: StepOptions): Step<string> { return { read: this, css, ...options }; }
  ariaSnapshot(options?: StepOptions): Step<string> { return { read: this, what: 'aria', ...options }; }
  box(options?: StepOptions): Step<Box | null> { return { read: this, what: 'box', ...options }; }
  count(): Step<number> { return { read: this, what: 'count' }; }
  /** Gives a PNG file in Base64. */
  screenshot(options?: StepOptions): Step<string> { return { screenshot: { of: this }, ...options }; }

  /** The function runs in the page, and sees nothing around it but `arg`. Both it and the result travel as JSON. */
  evaluate<T, Arg = undefined>(script: (element: HTMLElement, arg: Arg) => T, arg?: Arg, options?: StepOptions): Step<Awaited<T>> {
    return { evaluate: String(script), on: this, arg, ...options };
  }
}
