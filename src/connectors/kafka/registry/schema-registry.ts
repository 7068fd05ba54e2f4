import { Incompatibility, REBUILD, type RebuildRecipe } from '../../../../serializers/core/index.js';
import { resolve } from '../../../../serializers/model/index.js';
import {
  BOOLEAN,
  ConfigurationError,
  DURATION,
  type Duration,
  integer,
  NON_EMPTY_TEXT,
  oneOf,
  restrict,
} from '../../../config/index.js';
import { type Secret, secret } from '../../../closures/index.js';
import { descriptorOf, ownConfig, TypeInformation } from '../../../types/index.js';
import { AN_OBJECT, checkOptions, type OptionTypes } from '../../index.js';
import {
  type Bearer,
  CONFIDENTIAL,
  isBearer,
  isLogin,
  type Login,
  requireSecretOption,
  TIME_LIMIT,
  type TlsOptions,
  TOPIC,
} from '../options.js';
import { avroTypeOf } from './avro.js';
import { type DeserializerOptions, RegistryDeserializer } from './deserializer.js';
import { type Endpoint, SchemaRegistryError } from './http.js';
import { mayHaveTags } from './json.js';
import type { PayloadWriter } from './payload-format.js';
import { protobufTypeOf } from './protobuf.js';
import {
  hasCode,
  ifInContext,
  inContextOf,
  NO_SUCH_SCHEMA,
  NO_SUCH_SUBJECT,
  RegistryClient,
  type SchemaText,
  type SchemaVersion,
  type WholeSchema,
} from './registry-client.js';
import { refuseRules } from './rules.js';
import { payloadWriterOf, RegistrySerde, type SerdeOptions, type SubjectOptions } from './serde.js';

/** How to reach a schema registry. */
export interface SchemaRegistryOptions {
  /** Its address, or several that are tried in turn. */
  readonly url: string | readonly string[];
  /** Basic or bearer authentication. */
  readonly auth?: Login | Bearer;
  /** More HTTP headers, such as Confluent Cloud's `target-sr-cluster`. */
  readonly headers?: Readonly<Record<string, string>>;
  /** For an `https` address with a private authority, or a client certificate. */
  readonly tls?: TlsOptions;
  /** For each request. The default is 30 s. */
  readonly timeout?: Duration;
  /** How often to try again after no answer, or a status of 408, 429, 500, 502, 503 or 504. The default is 3. */
  readonly retries?: number;
  /** The longest first pause before a retry; it doubles, up to 20 s. The default is 1 s. */
  readonly retryDelay?: Duration;
}

/** What {@link SchemaRegistry.checkCompatibility} found. */
export interface CompatibilityReport {
  /** The subject that was asked about. */
  readonly subject: string;
  /** Whether the registry would take the type as the subject's next version. */
  readonly isCompatible: boolean;
  /** Why not: in the registry's words, or else in drey's. */
  readonly reasons: readonly string[];
}

const REGISTRY_OPTIONS: OptionTypes<SchemaRegistryOptions> = {
  url: CONFIDENTIAL,
  auth: CONFIDENTIAL,
  headers: CONFIDENTIAL,
  tls: CONFIDENTIAL,
  timeout: TIME_LIMIT,
  retries: integer(0, 100),
  retryDelay: DURATION,
};

const DESERIALIZER_OPTIONS = {
  part: oneOf(['key', 'value']),
  config: AN_OBJECT,
  subject: NON_EMPTY_TEXT,
  tags: BOOLEAN,
  ignoreRules: restrict(
    AN_OBJECT,
    'a list of names of rules',
    (names) => Array.isArray(names) && names.every((name) => typeof name === 'string'),
  ),
};

const SUBJECT_OPTIONS = {
  ...DESERIALIZER_OPTIONS,
  topic: TOPIC,
  subjectStrategy: oneOf(['topic', 'record', 'topic-record']),
  format: oneOf(['avro', 'protobuf', 'json']),
  references: restrict(AN_OBJECT, 'a list of { name, subject, version }', Array.isArray),
  normalize: BOOLEAN,
};

const SERDE_OPTIONS: OptionTypes<SerdeOptions> = {
  ...SUBJECT_OPTIONS,
  register: BOOLEAN,
  version: {
    expected: "a version from 1, or 'latest'",
    parse: (value) => (value === 'latest' ? value : integer(1).parse(value)),
  },
  schemaIdIn: oneOf(['prefix', 'header']),
};

/**
 * A registry with Confluent's API. It works with any Kafka client, and needs no job.
 *
 * @example
 * ```ts
 * const registry = new SchemaRegistry({ url: 'http://127.0.0.1:8081' });
 * const value = await registry.serde(Types.POJO('Order', { id: Types.INT }), { topic: 'orders' });
 * await registry.deserializer().decode(value.encode({ id: 7 })); // { id: 7 }
 * await registry.checkCompatibility(Types.POJO('Order', { id: Types.LONG }), { topic: 'orders' });
 * ```
 * @see docs/schema-registry.md
 */
export class SchemaRegistry {
  /** @internal */
  readonly client: RegistryClient;
  private readonly options: Secret<SchemaRegistryOptions>;

  /** It makes no request yet. */
  constructor(options: SchemaRegistryOptions) {
    this.client = new RegistryClient(endpointOf(options));
    this.options = secret({ ...options });
  }

  /**
   * Registers the type's schema, or finds it, and returns a serde, which serializes and deserializes the type. Without
   * a type, the serde writes values of the subject's latest version.
   * @throws {@link SchemaRegistryError} if the registry refuses the schema, lacks it or does not answer.
   */
  async serde<T = unknown>(
    type: TypeInformation<T> | undefined,
    options: SerdeOptions,
  ): Promise<RegistrySerde<T>> {
    const checked = checkedFor('serde', type, options, SERDE_OPTIONS);
    const { version = type === undefined ? 'latest' : undefined, register = version === undefined } = checked;
    if (register && version !== undefined)
      throw new ConfigurationError(
        'serde: expected register with a type and no version. Leave register out.',
      );
    let writer = type && payloadWriterOf(type, checked);
    const subject = subjectOf(writer, checked);
    let writtenAs: TypeInformation | undefined = type;
    let { format, tags } = checked;
    let found: SchemaVersion;
    let indexes: number[] | undefined;
    if (version === undefined) {
      found = await this.identify(
        subject,
        await this.schemaText(subject, writer!, checked, register),
        checked,
        register,
      );
      indexes = writer!.indexes?.();
    } else {
      found = await this.client.version(subject, version);
      const schema = await this.client.whole(found, subject);
      try {
        format = formatOf(schema, type, format);
        if (format === 'json') tags ??= type !== undefined && mayHaveTags(schema);
        writtenAs ??= typeOf(schema);
        writer = payloadWriterOf(writtenAs, { ...checked, format });
        indexes = writer.conformTo(schema);
      } catch (error) {
        if (!(error instanceof Incompatibility)) throw error;
        throw new SchemaRegistryError(
          `Subject ${subject}, version ${found.version}: expected a schema that ${type ?? 'drey'} can write, got another. ${error.path}: ${error.reason}`,
        );
      }
    }
    const { ruleSet } = found.schema === undefined ? await this.rulesOf(found.id, subject) : found;
    refuseRules(`Subject ${subject}`, ruleSet, 'WRITE', checked.ignoreRules);
    const guid = checked.schemaIdIn === 'header' ? guidOf(subject, found) : undefined;
    const registration = secret({ subject, id: found.id, guid, indexes, tags });
    return new RegistrySerde(this, type, { ...checked, format }, writtenAs!, registration);
  }

  /**
   * Returns a deserializer, which only reads and so registers nothing. Without a type, values have the shape of their
   * writer's schema.
   */
  deserializer<T = unknown>(
    type?: TypeInformation<T>,
    options: DeserializerOptions = {},
  ): RegistryDeserializer<T> {
    return new RegistryDeserializer(
      this,
      type,
      checkedFor('deserializer', type, options, DESERIALIZER_OPTIONS),
    );
  }

  /** Asks whether the type could be the subject's next version. It registers nothing, and no Protobuf import either. */
  async checkCompatibility(type: TypeInformation, options: SubjectOptions): Promise<CompatibilityReport> {
    const checked = checkedFor('checkCompatibility', type, options, SUBJECT_OPTIONS);
    const writer = payloadWriterOf(type, checked);
    const subject = subjectOf(writer, checked);
    const text = await this.schemaText(subject, writer, checked, false);
    try {
      const { is_compatible: isCompatible, messages } = await this.client.check(subject, text);
      if (isCompatible) return { subject, isCompatible, reasons: [] };
      return {
        subject,
        isCompatible,
        reasons: messages?.length ? messages : await this.ownReasons(subject, writer),
      };
    } catch (error) {
      if (hasCode(error, NO_SUCH_SUBJECT)) return { subject, isCompatible: true, reasons: [] };
      throw error;
    }
  }

  /** @internal */
  static from(options: Secret<SchemaRegistryOptions>): SchemaRegistry {
    return new SchemaRegistry(options.value);
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: SchemaRegistry, method: 'from', parameters: [this.options] };
  }

  /** A registry adds the subject's rules to a schema that it registers, and may answer with the id alone. */
  private async rulesOf(id: number, subject: string): Promise<Partial<WholeSchema>> {
    try {
      return await this.client.schemaWith(id, ifInContext(subject));
    } catch (error) {
      // A producer may have no right to read, and a replica may not have the new schema yet.
      if (error instanceof SchemaRegistryError && [403, 404].includes(error.status!)) return {};
      throw error;
    }
  }

  /** Older registries give no reasons for an incompatibility. */
  private async ownReasons(subject: string, writer: PayloadWriter): Promise<string[]> {
    const latest = await this.client.version(subject, 'latest');
    const schema = await this.client.whole(latest, subject);
    try {
      (writer.compareWith ?? writer.conformTo)(schema);
      return ['The registry gave no reason.'];
    } catch (error) {
      return [`Beside version ${latest.version}: ${(error as Error).message}`];
    }
  }

  private schemaText(
    subject: string,
    writer: PayloadWriter,
    options: SubjectOptions,
    register: boolean,
  ): Promise<SchemaText> {
    return writer.schemaText(options.references ?? [], async (name, text) => {
      const { version } = await this.identify(inContextOf(subject, name), text, options, register, true);
      return { name, subject: name, version };
    });
  }

  private async identify(
    subject: string,
    text: SchemaText,
    { normalize = false }: SubjectOptions,
    register: boolean,
    needsVersion = false,
  ): Promise<SchemaVersion> {
    const registered = register ? await this.client.register(subject, text, normalize) : undefined;
    if (registered && (!needsVersion || registered.version)) return registered as SchemaVersion;
    try {
      return await this.client.lookUp(subject, text, normalize);
    } catch (error) {
      if (!hasCode(error, NO_SUCH_SUBJECT, NO_SUCH_SCHEMA)) throw error;
      const remedy = 'Register the schema first. If it is there in another spelling, pin its version.';
      throw new SchemaRegistryError(`${error.message} ${remedy}`, error.status, error.code);
    }
  }
}

function endpointOf(options: SchemaRegistryOptions): Endpoint {
  const name = 'SchemaRegistry option';
  requireSecretOption(typeof options === 'object', 'SchemaRegistry', 'options such as { url }');
  const { url, auth, headers, tls, ...limits } = checkOptions('SchemaRegistry', options, REGISTRY_OPTIONS);
  const texts = [url].flat().flatMap((text) => String(text).split(/,(?=\s*https?:)/));
  const isAddress = (text: string): boolean => /^\s*https?:\/\/[^?#]+$/.test(text) && URL.canParse(text);
  requireSecretOption(
    texts.length > 0 && texts.every(isAddress),
    `${name} url`,
    'an address such as http://host:8081',
  );
  requireSecretOption(
    auth === undefined || isLogin(auth) || isBearer(auth),
    `${name} auth`,
    '{ username, password } or { token }',
  );
  requireSecretOption(typeof (headers ?? {}) === 'object', `${name} headers`, 'an object');
  requireSecretOption(typeof (tls ?? {}) === 'object', `${name} tls`, 'an object such as { ca }');
  const urls = texts.map((text) => new URL(text));
  const isEncrypted = urls.every(({ protocol }) => protocol === 'https:');
  requireSecretOption(tls === undefined || isEncrypted, `${name} url`, 'https, as tls is set');
  const [username, password] = [urls[0].username, urls[0].password].map(decodeURIComponent);
  return {
    urls: urls.map(({ origin, pathname }) => origin + pathname.replace(/\/+$/, '')),
    auth: auth ?? (username === '' ? undefined : { username, password }),
    headers,
    tls,
    timeout: 30_000,
    retries: 3,
    retryDelay: 1000,
    ...(limits as Partial<Endpoint>),
  };
}

function checkedFor<Options extends SubjectOptions>(
  method: string,
  type: TypeInformation | undefined,
  options: Options,
  types: OptionTypes<Options>,
): Options {
  const checked = checkOptions(method, options, types);
  const native = type && (resolve(descriptorOf(type, method)).kind === 'protobuf' ? 'protobuf' : 'avro');
  if (native !== undefined && ![undefined, 'json', native].includes(checked.format))
    throw new ConfigurationError(
      `${method} option format: expected ${native} or json for ${type}, got ${checked.format}`,
    );
  return { ...checked, config: checked.config && ownConfig(checked.config) };
}

function subjectOf(writer: PayloadWriter | undefined, options: SubjectOptions): string {
  const { subject, subjectStrategy: strategy = 'topic', topic, part = 'value' } = options;
  if (subject !== undefined) return subject;
  if (strategy !== 'record' && topic === undefined)
    throw new ConfigurationError(
      `The subject strategy ${strategy}: expected a topic, got none. Pass topic or subject.`,
    );
  if (strategy === 'topic') return `${topic}-${part}`;
  if (writer?.recordName === undefined)
    throw new ConfigurationError(
      `The subject strategy ${strategy}: expected a type with a full name, such as a record, got none. Pass subject.`,
    );
  return strategy === 'record' ? writer.recordName : `${topic}-${writer.recordName}`;
}

/** A pinned version decides the format, unless the type or the options contradict it. */
function formatOf(
  { schemaType }: WholeSchema,
  type: TypeInformation | undefined,
  asked: SubjectOptions['format'],
): SubjectOptions['format'] {
  const format = schemaType.toLowerCase() as SubjectOptions['format'];
  const isProtobuf = type && resolve(type.descriptor).kind === 'protobuf';
  const suitsType = type === undefined || format === 'json' || isProtobuf === (format === 'protobuf');
  if (suitsType && (asked ?? format) === format) return format;
  throw new Incompatibility(
    String(type ?? 'format'),
    `the subject is ${schemaType}. Use a type of that format.`,
  );
}

function typeOf(schema: WholeSchema): TypeInformation {
  if (schema.schemaType === 'JSON') return new TypeInformation({ kind: 'generic' });
  return new TypeInformation(schema.schemaType === 'AVRO' ? avroTypeOf(schema) : protobufTypeOf(schema));
}

function guidOf(subject: string, { guid }: SchemaVersion): string {
  if (guid !== undefined) return guid;
  throw new SchemaRegistryError(
    `Subject ${subject}: expected a GUID for the header, got none. The registry is too old for that; leave schemaIdIn out.`,
  );
}
