// Finds the schema that a `$ref` means, by the `$id`s around it and the documents that the user supplies.

/** The address of a document that has no `$id`. */
const NO_ADDRESS = 'drey:/';
/** Their values are instances, in which `$id` is data. */
const VALUE_KEYWORDS = ['const', 'default', 'enum', 'examples'];
/** Their keys are the user's names, and no keywords. */
const NAMED_SCHEMAS = [
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependencies',
  'dependentSchemas',
];

interface Place {
  /** The address that references are relative to. */
  readonly base: string;
  readonly document: unknown;
}

export class References {
  /** Whether a reference without an address has meant a part of a nested `$id`, and not of the file. */
  hasUsedScope = false;
  /** By address, with the fragment for an anchor. */
  private readonly schemas = new Map<string, unknown>();
  /** By `$id` as it was written. */
  private readonly byId = new Map<string, unknown>();
  private readonly places = new Map<unknown, Place>();

  constructor(
    root: unknown,
    others: Iterable<readonly [address: string | undefined, schema: unknown]>,
    /** False to read references as drey 0.2 did. */
    private readonly hasScopes = true,
  ) {
    const base = this.add(root, NO_ADDRESS);
    let count = 0;
    for (const [address, schema] of others) {
      if (address !== undefined) this.byId.set(address, schema);
      this.add(schema, (address && split(address, base)[0]) || `${NO_ADDRESS}${++count}`);
    }
  }

  /** Whether the document that a reference points into is here at all. */
  hasDocument(reference: string, from: object): boolean {
    return this.documentsFor(reference, from).length > 0;
  }

  /** Undefined if nothing is there. */
  find(reference: string, from: object): unknown {
    const [address, fragment] = split(reference, this.places.get(from)!.base);
    if (fragment !== '' && !fragment.startsWith('/'))
      return this.schemas.get(`${address}#${fragment}`) ?? this.byId.get(reference);
    const keys = fragment
      .split('/')
      .slice(1)
      .map((key) => decoded(key).replaceAll('~1', '/').replaceAll('~0', '~'));
    for (const document of this.documentsFor(reference, from)) {
      const target = keys.reduce(
        (holder, key) => Object.getOwnPropertyDescriptor(holder ?? {}, key)?.value,
        document,
      );
      if (target === undefined) continue;
      if (reference.startsWith('#') && document !== this.places.get(from)!.document) this.hasUsedScope = true;
      this.index(target, this.places.get(document)!);
      return target;
    }
    return undefined;
  }

  /**
   * The documents to search, in order. The document that the specification names comes first. Many schemas use `$id`
   * only as a label, so next comes the schema with exactly that `$id` or, for a reference without an address, the whole
   * file.
   */
  private documentsFor(reference: string, from: object): unknown[] {
    const { base, document } = this.places.get(from)!;
    const [written] = reference.split('#');
    if (written === '' && !this.hasScopes) return [document];
    const candidates = [
      this.schemas.get(split(reference, base)[0]),
      written === '' ? document : this.byId.get(written),
    ];
    return candidates.filter((candidate) => candidate !== undefined);
  }

  /** Returns the document's base. */
  private add(document: unknown, address: string): string {
    if (!this.schemas.has(address)) this.schemas.set(address, document);
    this.index(document, { base: address, document });
    return this.places.get(document)?.base ?? address;
  }

  private index(start: unknown, outer: Place): void {
    const pending: [unknown, Place][] = [[start, outer]];
    for (const [schema, around] of pending) {
      if (typeof schema !== 'object' || schema === null || this.places.has(schema)) continue;
      const place = this.identify(schema, around);
      this.places.set(schema, place);
      for (const [keyword, part] of Object.entries(schema)) {
        if (VALUE_KEYWORDS.includes(keyword)) continue;
        for (const inner of NAMED_SCHEMAS.includes(keyword) ? Object.values(Object(part) as object) : [part])
          pending.push([inner, place]);
      }
    }
  }

  private identify(schema: Record<string, unknown> | object, { base, document }: Place): Place {
    const { $id, id, $anchor, $dynamicAnchor } = schema as Record<string, unknown>;
    // Draft 4 spells it without the dollar sign.
    const isDraft4 =
      schema === document || String((document as { $schema?: unknown }).$schema).includes('draft-04');
    const own = $id ?? (isDraft4 ? id : undefined);
    const [address, fragment] = typeof own === 'string' ? split(own, base) : [base, ''];
    const anchors = [fragment, $anchor, $dynamicAnchor].filter(
      (name) => typeof name === 'string' && name !== '',
    ) as string[];
    for (const name of [address, ...anchors.map((anchor) => `${address}#${anchor}`)])
      if (!this.schemas.has(name)) this.schemas.set(name, schema);
    for (const name of [...(typeof own === 'string' ? [own] : []), ...anchors.map((anchor) => `#${anchor}`)])
      if (!this.byId.has(name)) this.byId.set(name, schema);
    return { base: address, document };
  }
}

/** The absolute address and the fragment. An address that is no URL stands for itself. */
function split(reference: string, base: string): [address: string, fragment: string] {
  const [address, ...fragment] = reference.split('#');
  const absolute =
    address === '' ? base : URL.canParse(address, base) ? new URL(address, base).href : address;
  return [absolute, fragment.join('#')];
}

/** A percent sign that escapes nothing stands for itself. */
function decoded(key: string): string {
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}
