// Confluent's data contracts attach rules to a schema, such as encrypting a field. drey runs none of them, so it
// refuses those on which Confluent's client fails when it has no executor for them.
import { SchemaRegistryError } from './http.js';

export interface RuleSet {
  readonly domainRules?: readonly Rule[] | null;
  readonly encodingRules?: readonly Rule[] | null;
  /** Where the rules run: ALL, CLIENT, or else somewhere that is not a client. */
  readonly enableAt?: string | null;
}

interface Rule {
  readonly name: string;
  readonly type: string;
  readonly mode: string;
  readonly disabled?: boolean;
  /** An action, or for WRITEREAD perhaps one for writing, a comma, and one for reading. */
  readonly onFailure?: string | null;
}

/** `about` starts the error's message. `ignored` has the names of the rules that the user has waived. */
export function refuseRules(
  about: string,
  ruleSet: RuleSet | null | undefined,
  mode: 'WRITE' | 'READ',
  ignored: readonly string[] = [],
): void {
  if (!['ALL', 'CLIENT'].includes(ruleSet?.enableAt ?? 'ALL')) return;
  const binding = [...(ruleSet?.domainRules ?? []), ...(ruleSet?.encodingRules ?? [])].filter((rule) => {
    const onFailure = rule.onFailure?.split(',').at(mode === 'WRITE' ? 0 : -1);
    return !rule.disabled && [mode, 'WRITEREAD'].includes(rule.mode) && onFailure?.toUpperCase() !== 'NONE';
  });
  const refused = binding.filter(({ name }) => !ignored.includes(name));
  if (refused.length === 0) return;
  const verb = mode.toLowerCase();
  const rules = refused.map(({ name, type }) => `${name} (${type})`).join(', ');
  const names = binding.map(({ name }) => `'${name}'`).join(', ');
  throw new SchemaRegistryError(
    `${about}: expected a schema without rules, as drey runs none, got one with ${rules}. Use Confluent's client. To ${verb} the values with no rule applied, pass ignoreRules: [${names}].`,
  );
}
