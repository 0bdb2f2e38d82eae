export { connect, Daemon, type ConnectOptions, type PageOptions, type Profile } from './daemon.js';
export { ProfileError, StepError, TineError } from './errors.js';
export type { Expectations } from './expectations.js';
export { launch, type LaunchOptions } from './launch.js';
export { by, Locator, type Filter, type RoleOptions, type Scope } from './locator.js';
export type * from './notation.js';
export { Page, type RunOptions } from './page.js';
export type { Recipe, StorageState } from './recipe.js';
export { steps } from './steps.js';
