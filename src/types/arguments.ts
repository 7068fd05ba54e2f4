// Checks of the classes and options that a description is given.
import type { Class } from '../../serializers/core/index.js';
import { hiddenStateOf } from '../../serializers/model/index.js';
import { mistake, TypeDeclarationError } from './type-declaration-error.js';

/** What each option must be, as a noun phrase and a test. */
export type OptionRules = Readonly<
  Record<string, readonly [expected: string, test: (value: unknown) => boolean]>
>;

export const OBJECT: OptionRules[string] = [
  'an object',
  (value) => typeof value === 'object' && value !== null,
];
export const NAMES: OptionRules[string] = [
  'an array of names',
  (value) => Array.isArray(value) && value.every((name) => typeof name === 'string'),
];

export const CLASS_NAME_OPTIONS: OptionRules = {
  name: ['a name', (value) => typeof value === 'string' && value !== ''],
  formerNames: NAMES,
};

/**
 * Refuses unknown options. In plain JavaScript a misspelt option would be ignored, and an ignored alias would lose
 * data.
 */
export function optionMistakes(path: string, options: object, rules: OptionRules): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    if (!Object.hasOwn(rules, name))
      return mistake(path, `one of the options ${Object.keys(rules).join(', ')}`, name, 'Correct its name.');
    const [expected, test] = rules[name];
    return value === undefined || test(value)
      ? []
      : mistake(`${path}, ${name}`, expected, value, 'Correct it.');
  });
}

/** Refuses what plain JavaScript, or an import cycle, may pass in place of a class. */
export function requireClass(target: unknown, caller: string): void {
  if (typeof target === 'function' && target.prototype !== undefined) return;
  const remedy = 'If it is declared later or imported in a cycle, wrap the call in Types.LAZY(() => …).';
  throw new TypeDeclarationError([mistake(caller, 'a class', target, remedy)]);
}

/** An instance is rebuilt from its fields alone. */
export function hiddenStateMistakes(path: string, target: Class | undefined, remedy: string): string[] {
  const hidden = target && hiddenStateOf(target);
  return hidden
    ? [`${path}: expected a class whose state is all in its fields, got one with ${hidden}. ${remedy}`]
    : [];
}
