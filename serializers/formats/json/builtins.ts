// The classes that JSON has no spelling for, where no type describes them. Each has a name for its tag.
import { invalidValue, NodeBuffer, once } from '../../core/index.js';
import { type BasicName, SCALARS, TYPED_ARRAYS, type TypedArrayElement } from '../../model/index.js';
import { basicForm, type ScalarForm } from './scalar-forms.js';
import { CORRECT_JSON } from './source.js';

interface Builtin {
  readonly name: string;
  readonly form: ScalarForm;
}

function writeDate(date: Date): string {
  if (Number.isNaN(date.getTime())) throw invalidValue(SCALARS.DATE.expectation, date);
  return basicForm('DATE').write(date);
}

function typedArray(element: TypedArrayElement): Builtin {
  const { expectation, write, read } = basicForm(element === 'CHAR' ? 'CHAR_CODE' : element);
  const form: ScalarForm = {
    kind: 'array',
    expectation: {
      expected: `an array in which each element is ${expectation.expected}`,
      remedy: CORRECT_JSON,
    },
    write: (array) => `[${Array.from(array as Iterable<unknown>, (item) => write(item)).join()}]`,
    read(json, hasSource) {
      const items = Array.isArray(json) ? json.map((item) => read(item, hasSource)) : [undefined];
      return items.includes(undefined)
        ? undefined
        : (Reflect.construct(TYPED_ARRAYS[element], [items]) as unknown);
    },
  };
  return { name: `PRIMITIVE_ARRAY(${element})`, form };
}

const byPrototype = /* @__PURE__ */ once(() => {
  const builtins = new Map<unknown, Builtin>();
  const classes: Partial<Record<BasicName, { prototype: unknown }>> = {
    DOUBLE: Number,
    BIG_INT: BigInt,
    BUFFER: NodeBuffer ?? class {},
  };
  for (const name of Object.keys(SCALARS) as BasicName[]) {
    const target = classes[name] ?? SCALARS[name].category;
    const form = name === 'DATE' ? { ...basicForm(name), write: writeDate } : basicForm(name);
    if (typeof target !== 'string') builtins.set(target.prototype, { name, form });
  }
  for (const element of Object.keys(TYPED_ARRAYS) as TypedArrayElement[])
    builtins.set(TYPED_ARRAYS[element].prototype, typedArray(element));
  return builtins;
});

const byName = /* @__PURE__ */ once(
  () => new Map(Array.from(byPrototype().values(), ({ name, form }) => [name, form])),
);

export function builtinWith(prototype: unknown): Builtin | undefined {
  return byPrototype().get(prototype);
}

export function builtinNamed(name: string): ScalarForm | undefined {
  return byName().get(name);
}
