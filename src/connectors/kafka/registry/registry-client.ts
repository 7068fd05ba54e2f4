// The calls of Confluent's REST API that drey makes.
import { BoundedCache } from './bounded-cache.js';
import { callRegistry, type Endpoint, SchemaRegistryError } from './http.js';
import type { RuleSet } from './rules.js';

/** A schema that another one uses. */
export interface SchemaReference {
  /** An Avro type's full name, or the path of a Protobuf import. */
  readonly name: string;
  /** Where it is registered. */
  readonly subject: string;
  /** Its version there. */
  readonly version: number;
}

export type SchemaType = 'AVRO' | 'PROTOBUF' | 'JSON';

/** A schema as the API has it. */
export interface SchemaText {
  readonly schema: string;
  readonly schemaType?: SchemaType;
  readonly references?: readonly SchemaReference[];
}

/** A schema as the registry gives it. Older registries leave the subject out. */
export interface RegisteredSchema extends SchemaText {
  readonly subject?: string;
  readonly ruleSet?: RuleSet | null;
}

export interface SchemaVersion extends RegisteredSchema {
  readonly id: number;
  readonly guid?: string;
  readonly version: number;
}

/** A schema with all that it refers to, at any depth. */
export interface WholeSchema {
  readonly schemaType: SchemaType;
  readonly schema: string;
  readonly dependencies: readonly Dependency[];
  readonly ruleSet: RuleSet | null | undefined;
}

export interface Dependency {
  /** The reference's name. */
  readonly name: string;
  readonly schema: string;
}

/** An id, or a GUID. */
export type SchemaId = number | string;

export const NO_SUCH_SUBJECT = 40401;
export const NO_SUCH_SCHEMA = 40403;

export function hasCode(error: unknown, ...codes: number[]): error is SchemaRegistryError {
  return error instanceof SchemaRegistryError && codes.includes(error.code!);
}

/** The schema context that a subject names, such as `:.staging:`, or '' for the default one. */
function contextOf(subject: string | undefined): string {
  return /^:\.[^:]+:/.exec(subject ?? '')?.[0] ?? '';
}

/** Looking an id up needs a subject only for its context. Given any other, the registry would search all contexts. */
export function ifInContext(subject: string | undefined): string | undefined {
  return contextOf(subject) === '' ? undefined : subject;
}

/** A reference without a context of its own is in that of the schema that has the reference. */
export function inContextOf(parent: string | undefined, subject: string): string {
  return contextOf(subject) === '' ? contextOf(parent) + subject.replace(/^:\.:/, '') : subject;
}

export class RegistryClient {
  private readonly schemas = new BoundedCache<string, WholeSchema>();
  private readonly versions = new BoundedCache<string, SchemaVersion>();
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  /** Each context counts its own ids, and the subject tells the registry which context is meant. */
  schemaWith(id: SchemaId, subject: string | undefined): Promise<WholeSchema> {
    const query =
      subject === undefined || typeof id === 'string' ? '' : `?subject=${encodeURIComponent(subject)}`;
    const path = `/schemas/${typeof id === 'number' ? 'ids' : 'guids'}/${id}${query}`;
    return this.schemas.load(`${id} ${subject ?? ''}`, async () => {
      const found = await this.call<RegisteredSchema>(`Schema ${id}`, path);
      return this.whole(found, ifInContext(subject) ?? found.subject);
    });
  }

  /** Fetches what a schema of this subject refers to. */
  async whole(registered: RegisteredSchema, subject: string | undefined): Promise<WholeSchema> {
    const { schema, schemaType = 'AVRO', ruleSet } = registered;
    const referencesOf = ({ references }: SchemaText, parent: string | undefined): SchemaReference[] =>
      (references ?? []).map((each) => ({ ...each, subject: inContextOf(parent, each.subject) }));
    const found = new Map<string, Dependency>();
    const pending = referencesOf(registered, subject);
    // The loop goes on to what it adds.
    for (const { name, subject: usedSubject, version } of pending) {
      const key = `${version} ${usedSubject}`;
      if (found.has(key)) continue;
      // Old messages stay readable after a version has been soft-deleted.
      const used = await this.versions.load(key, () => this.version(usedSubject, version, '?deleted=true'));
      found.set(key, { name, schema: used.schema });
      pending.push(...referencesOf(used, usedSubject));
    }
    return { schemaType, schema, dependencies: [...found.values()], ruleSet };
  }

  version(subject: string, version: number | 'latest', query = ''): Promise<SchemaVersion> {
    const path = `/subjects/${encodeURIComponent(subject)}/versions/${version}${query}`;
    return this.call(`Subject ${subject}, version ${version}`, path);
  }

  /** Older registries answer with the id alone. */
  register(subject: string, text: SchemaText, normalize: boolean): Promise<Partial<SchemaVersion>> {
    const path = `/subjects/${encodeURIComponent(subject)}/versions?normalize=${normalize}`;
    return this.call(`Subject ${subject}`, path, text);
  }

  lookUp(subject: string, text: SchemaText, normalize: boolean): Promise<SchemaVersion> {
    const path = `/subjects/${encodeURIComponent(subject)}?normalize=${normalize}`;
    return this.call(`Subject ${subject}`, path, text);
  }

  /** Against the versions that the subject's level asks for, or the latest where the registry offers no more. */
  async check(subject: string, text: SchemaText): Promise<{ is_compatible: boolean; messages?: string[] }> {
    const path = `/compatibility/subjects/${encodeURIComponent(subject)}/versions`;
    try {
      return await this.call(`Subject ${subject}`, `${path}?verbose=true`, text);
    } catch (error) {
      const lacksCall =
        error instanceof SchemaRegistryError && error.status === 404 && error.code !== NO_SUCH_SUBJECT;
      if (!lacksCall) throw error;
      return this.call(`Subject ${subject}`, `${path}/latest?verbose=true`, text);
    }
  }

  private call<Result>(about: string, path: string, body?: object): Promise<Result> {
    return callRegistry(this.#endpoint, about, path, body);
  }
}
