// The default of a zod field, which may be computed anew for each value, as a time or an id is.
import { REBUILD, type RebuildRecipe, type VariableReader } from '../../../serializers/core/index.js';
import type { PojoField } from '../../../serializers/model/index.js';
import type { ZodSchema } from './zod.js';

type Definition = ZodSchema['_zod']['def'];

/** `layers` are the schema and those that it wraps, any of which may have a default. */
export function defaultOf(schema: ZodSchema, layers: readonly ZodSchema[]): PojoField['default'] {
  const defaults = layers
    .map(({ _zod }) => _zod.def)
    .filter(({ type }) => type === 'default' || type === 'prefault');
  const inner = withoutWrappers(schema);
  const { def } = inner._zod;
  const isDirect = def.type === 'default';
  // A default that has to pass through a pipe, a union or a prefault is what zod parses from a missing value.
  const ask = (): unknown => (isDirect ? def.defaultValue : inner['~standard'].validate(undefined).value);
  if (defaults.length === 0 || (!isDirect && ask() === undefined)) return undefined;
  const declared = {
    /** `drey compile` asks it whether the default is a function. */
    zodDefinition: () => def,
    get value(): unknown {
      return ask();
    },
    // Zod's own functions cannot be sent to a job's workers, so only the user's function is sent where that is enough.
    // `ask` cannot be sent either. Trying to send it makes the workers evaluate the type's definition, or refuses the
    // job.
    [REBUILD](readVariable: VariableReader): RebuildRecipe {
      const functions = (isDirect ? [def] : defaults).flatMap(
        (each) => computationOf(each, readVariable) ?? [],
      );
      if (functions.length === 0) return { target: [{ value: ask() }], method: 'at', parameters: [0] };
      const compute = isDirect ? functions[0] : ask;
      return { target: Reflect, method: 'apply', parameters: [computedDefault, undefined, [compute]] };
    },
  };
  return declared;
}

/** Zod's `defaultValue` is a getter that has captured what the user gave. Returns that, if it is a function. */
function computationOf(definition: Definition, readVariable: VariableReader): unknown {
  const { get } = Object.getOwnPropertyDescriptor(definition, 'defaultValue')!;
  const given = get && (readVariable(get, 'defaultValue') ?? { value: get }).value;
  return typeof given === 'function' ? given : undefined;
}

function computedDefault(compute: () => unknown): PojoField['default'] {
  return {
    get value(): unknown {
      return compute();
    },
  };
}

function withoutWrappers(schema: ZodSchema): ZodSchema {
  const { type, innerType } = schema._zod.def;
  const isWrapper = ['optional', 'nullable', 'readonly', 'catch', 'nonoptional'].includes(type);
  return isWrapper ? withoutWrappers(innerType) : schema;
}
