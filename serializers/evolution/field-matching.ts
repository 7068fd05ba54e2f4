// Which stored field each of today's fields takes its value from.
import type { PojoType } from '../model/index.js';
import type { OtherNames } from './former-names.js';

export interface FieldMatch {
  /** For each of today's fields, the stored name that it reads. Its own name wins over any alias. */
  readonly sources: readonly (string | undefined)[];
  /** The stored fields that no field of today reads. */
  readonly dropped: readonly string[];
  /** The dropped fields that are neither listed in `removed` nor transient. */
  readonly undeclared: readonly string[];
  /** Today's fields that match no stored field. */
  readonly added: readonly string[];
  /** Whether a field is dropped without a declaration while another is added. The two may be one field. */
  readonly mayBeRenaming: boolean;
}

export function matchFields(
  storedNames: readonly string[],
  today: PojoType,
  otherNames?: OtherNames,
): FieldMatch {
  const unread = new Set(storedNames);
  const matchesByName = today.fields.map(({ name }) => (unread.delete(name) ? name : undefined));
  const aliased = today.fields.map(
    ({ aliases }, at) => matchesByName[at] ?? aliases.find((alias) => unread.delete(alias)),
  );
  const declared = new Set([...(today.removed ?? []), ...today.transients]);

  // Another version may have declared the alias, such as the newer one that wrote the data.
  const storedByOtherName = new Map<string, string[]>();
  for (const stored of unread)
    for (const name of declared.has(stored) ? [] : (otherNames?.ofFields.get(stored) ?? []))
      storedByOtherName.set(name, [...(storedByOtherName.get(name) ?? []), stored]);
  const sources = today.fields.map(({ name, aliases }, at) => {
    if (aliased[at] !== undefined) return aliased[at];
    const [only, ...others] = new Set(
      [name, ...aliases].flatMap((each) => storedByOtherName.get(each) ?? []),
    );
    return others.length === 0 && unread.delete(only) ? only : undefined;
  });

  const undeclared = [...unread].filter((name) => !declared.has(name));
  const added = today.fields.flatMap(({ name }, at) =>
    sources[at] !== undefined || otherNames?.removed.has(name) ? [] : name,
  );
  return {
    sources,
    dropped: [...unread],
    undeclared,
    added,
    mayBeRenaming: undeclared.length > 0 && added.length > 0,
  };
}
