import { BOOLEAN, ConfigurationError, readValue, restrict, TEXT, type ValueType } from '../config/index.js';

/** The type of each option that a connector takes. */
export type OptionTypes<Options> = { readonly [Name in keyof Options]-?: ValueType<unknown> };

export const AN_OBJECT: ValueType<object> = {
  expected: 'an object',
  parse: (value) => (typeof value === 'object' && value !== null ? value : undefined),
};

export const CSV_LAYOUT_OPTIONS = {
  columns: AN_OBJECT,
  header: BOOLEAN,
  escapeFormulas: BOOLEAN,
  delimiter: restrict(TEXT, 'text without a letter, a digit, a quote, a line end or any of . : + -', (text) =>
    /^[^\w"\r\n.:+-]+$/.test(text),
  ),
};

/** Checks the options and returns a copy. Without this check, a misspelt option would be silently ignored. */
export function checkOptions<Options extends object>(
  method: string,
  options: Options,
  types: OptionTypes<Options>,
): Options {
  const entries = Object.entries(readValue(`${method} options`, AN_OBJECT, options)).filter(
    ([, value]) => value !== undefined,
  );
  const checked = entries.map(([name, value]) => {
    if (!Object.hasOwn(types, name)) {
      throw new ConfigurationError(
        `${method}: expected one of the options ${Object.keys(types).join(', ')}, got "${name}"`,
      );
    }
    return [name, readValue(`${method} option ${name}`, types[name as keyof Options], value)];
  });
  return Object.fromEntries(checked) as Options;
}
