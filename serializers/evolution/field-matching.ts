// Which stored field each of today's fields takes its value from.
import type { PojoType } from '../model/index.js';

export interface FieldMatch {
  /** For each of today's fields, the stored name that it reads: its own, or else its first alias that was stored. */
  readonly sources: readonly (string | undefined)[];
  /** The stored fields that no field of today reads. */
  readonly dropped: readonly string[];
  /** Those of them that are neither in `removed` nor transient. */
  readonly undeclared: readonly string[];
  /** Whether a field is dropped without a declaration while another is added. The two may be one field. */
  readonly mayBeRenaming: boolean;
}

export function matchFields(storedNames: readonly string[], today: PojoType): FieldMatch {
  const unread = new Set(storedNames);
  const namesakes = today.fields.map(({ name }) => (unread.delete(name) ? name : undefined));
  const sources = today.fields.map(
    ({ aliases }, at) => namesakes[at] ?? aliases.find((alias) => unread.delete(alias)),
  );
  const declared = new Set([...(today.removed ?? []), ...today.transients]);
  const undeclared = [...unread].filter((name) => !declared.has(name));
  return {
    sources,
    dropped: [...unread],
    undeclared,
    mayBeRenaming: undeclared.length > 0 && sources.includes(undefined),
  };
}
