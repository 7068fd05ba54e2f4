// An instance of a subclass where its parent is declared: the subclass's own object, with its name in `$class`.
import type { Class } from '../class.js';
import type { PojoType } from '../descriptor.js';
import { invalidValue, SerializationError } from '../errors.js';
import { recordExpectation } from '../values/record.js';
import type { JsonForm, JsonForms } from './form.js';
import { quote } from './scalars.js';
import { badJson, type JsonObject } from './source.js';
import { CLASS_KEY, withFirstEntry } from './tags.js';

export function namesOwnClass(name: unknown, type: PojoType): boolean {
  return name === type.name || type.aliases.includes(name as string);
}

export function subclassNamed(name: unknown, base: PojoType, { context }: JsonForms): PojoType | undefined {
  const named = [base, ...context.subclassesOf(base).known()].filter((type) => namesOwnClass(name, type));
  return named.length === 1 ? named[0] : undefined;
}

export function subclassForm(base: PojoType, forms: JsonForms): JsonForm {
  const expectation = {
    expected: `the name of one known subclass of ${base.name}`,
    remedy: 'Register the subclass with registerPojoType, and pass that config.',
  };
  return {
    write(value, depth) {
      const type = describe(value, base, forms);
      const text = forms.of(type).write(value, depth);
      // A subclass that only its registered serializer can carry is a string.
      return withFirstEntry(CLASS_KEY, quote(type.name), text.startsWith('{') ? text : `{"$value":${text}}`);
    },
    read(json, depth, isExact) {
      const { [CLASS_KEY]: name, $value } = json as JsonObject;
      const type = subclassNamed(name, base, forms);
      if (type === undefined) throw badJson(expectation, name);
      return forms.of(type).read(typeof $value === 'string' ? $value : json, depth, isExact);
    },
  };
}

function describe(value: unknown, base: PojoType, forms: JsonForms): PojoType {
  const subclass = base.class && value instanceof base.class ? classOfInstance(value as object) : undefined;
  if (subclass === undefined) throw invalidValue(recordExpectation(base), value);
  const type = forms.context.subclassesOf(base).describe(subclass);
  if (subclassNamed(type.name, base, forms) === type) return type;
  throw new SerializationError({
    expected: `one class named ${type.name} among ${base.name} and its subclasses`,
    received: 'two',
    remedy: 'Rename one, as JSON has only the name.',
  });
}

/** Undefined if the object's prototype is not a class's. */
export function classOfInstance(value: object): Class | undefined {
  const prototype = Object.getPrototypeOf(value) as { constructor?: Class } | null;
  return prototype !== null && prototype.constructor?.prototype === prototype
    ? prototype.constructor
    : undefined;
}
