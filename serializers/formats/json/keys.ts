// The keys under which a described object's fields stand in JSON.
import { DeserializationError, fieldStep, SerializationError } from '../../core/index.js';
import { admits, type Field, type PojoField, type PojoType, resolve } from '../../model/index.js';
import type { JsonOptions } from './form.js';
import type { JsonObject } from './source.js';
import { CLASS_KEY, escapeKey, mimicsUndefined } from './tags.js';

/** With a default, a missing key would be read as the default. */
export function isOmittedIfUndefined({ type, declared }: Field): boolean {
  if (declared === undefined || declared.default !== undefined) return false;
  const resolved = resolve(type);
  return admits(type, 'undefined') || (resolved.kind === 'generic' && resolved.class === undefined);
}

/** How one type's fields are named. A plain object's keys are its own names, whatever they look like. */
export class ObjectKeys {
  /** Whether `$class` names a class here, and is no property. */
  readonly hasClassKey: boolean;
  private readonly keys = new Map<PojoField, string[]>();
  /** With the transient fields, whose keys are skipped. */
  private readonly writtenKeys: Set<string>;
  /** An alias holds its field only where the object has no earlier key for that field. */
  private readonly aliasKeys = new Map<string, PojoField>();

  constructor(
    private readonly type: PojoType,
    private readonly options: JsonOptions,
  ) {
    const names = new Set(type.fields.map(({ name }) => name));
    // If the type also has a field `$$value`, that field could be confused with the escaped key of `$value`.
    const isEscaped =
      type.class !== undefined ||
      [...names].some((name) => escapeKey(name) !== name && names.has(escapeKey(name)));
    const spellings = (name: string): string[] =>
      options.tags === false ? [name] : isEscaped ? [escapeKey(name)] : [name, escapeKey(name)];
    for (const field of type.fields)
      this.keys.set(field, [...new Set([field.name, ...field.aliases].flatMap(spellings))]);
    this.hasClassKey = options.tags !== false && !type.rest && (isEscaped || !names.has(CLASS_KEY));
    this.writtenKeys = new Set([...type.transients, ...(this.hasClassKey ? [CLASS_KEY] : [])]);
    for (const [field, [written, ...others]] of this.keys) {
      this.writtenKeys.add(written);
      for (const key of others) this.aliasKeys.set(key, field);
    }
  }

  /** The first is written, and all are read. */
  of(field: PojoField): readonly string[] {
    return this.keys.get(field)!;
  }

  /** The key that holds the field in this object. */
  keyIn(json: JsonObject, field: PojoField): string | undefined {
    for (const key of this.of(field)) if (Object.hasOwn(json, key)) return key;
    return undefined;
  }

  /** The object's keys that hold no field. */
  othersIn(json: JsonObject): string[] {
    return Object.keys(json).filter((key) => {
      if (this.writtenKeys.has(key)) return false;
      const field = this.aliasKeys.get(key);
      return field === undefined || this.keyIn(json, field) !== key;
    });
  }

  /** The properties that go to the rest of an open object. */
  restIn(json: JsonObject): JsonObject {
    return Object.fromEntries(this.othersIn(json).map((key) => [key, json[key]]));
  }

  /** Whether one of an open object's other properties could be read as this field. */
  mayBeMimicked(field: PojoField): boolean {
    return this.type.rest !== undefined && this.of(field).length > 1;
  }

  /** For a field that the object's JSON leaves out. */
  refuseMimics(value: object, field: PojoField): void {
    const key = this.of(field).find((other) => !this.writtenKeys.has(other) && Object.hasOwn(value, other));
    if (key === undefined) return;
    throw new SerializationError({
      expected: 'other properties that JSON can tell from the fields',
      received: `the property ${key}, which would be read as the missing field ${field.name}`,
      remedy: `Move its value to ${field.name}, or rename the property.`,
    });
  }

  refuseOthers(json: JsonObject, root: string, steps: string): void {
    const key = this.othersIn(json).find((other) => !this.type.removed?.includes(other));
    if (key === undefined) return;
    const problem = {
      expected: `only the fields that ${this.type.name} describes`,
      received: 'another field',
      remedy: this.type.isClosedByDefault
        ? "Pass { open: true } to Types.from to keep such keys, or unknownKeys: 'ignore' to drop them."
        : "Describe the field, or pass unknownKeys: 'ignore'.",
    };
    throw new DeserializationError(problem, root, steps + fieldStep(key));
  }

  /** Whether some value's text could be the tag of undefined. */
  mayMimicUndefined(): boolean {
    const hasValueKey = this.type.fields.some((field) => this.of(field)[0] === '$value');
    return this.options.tags !== false && (hasValueKey || this.type.rest !== undefined);
  }

  /** The object's text, with `$value` escaped if the text would be read as undefined. */
  escapeUndefinedTag(text: string): string {
    if (!mimicsUndefined(text)) return text;
    if (this.type.fields.some(({ name }) => name === '$value'))
      return text.replace('"$value":', () => '"$$value":');
    throw new SerializationError({
      expected: 'an object that JSON can tell from undefined',
      received: "{ $type: 'undefined', $value }, which is drey's tag for it",
      remedy: 'Describe $value as a field, or pass tags: false.',
    });
  }
}
