/** JSON, with regular expressions as the daemon takes them. */
export function encode(message: unknown): string {
  return JSON.stringify(message, (_, value: unknown) => value instanceof RegExp ? { regex: value.source, flags: value.flags } : value);
}

/** The same options under the daemon's names, which have underscores. */
export function withUnderscores(options: object): Record<string, unknown> {
  const rename = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [rename(key), value]));
}
