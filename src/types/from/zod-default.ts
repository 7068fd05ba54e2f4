// The default of a zod schema, which may be computed anew for each value, as a time or an id is.
import { REBUILD, type RebuildRecipe, type VariableReader } from '../../../serializers/core/index.js';

interface Default {
  readonly value: unknown;
}

/** Zod's `defaultValue` is a getter, which returns the user's constant or calls the user's function. */
export function zodDefault(definition: { readonly defaultValue?: unknown }): Default {
  const asked = {
    get value(): unknown {
      return definition.defaultValue;
    },
    // The getter is zod's own and cannot travel to a job's workers, so what the user gave to zod travels instead.
    [REBUILD](readVariable: VariableReader): RebuildRecipe {
      const { get } = Object.getOwnPropertyDescriptor(definition, 'defaultValue')!;
      const given = get ? (readVariable(get, 'defaultValue') ?? { value: get }) : asked;
      return typeof given.value === 'function'
        ? { target: Reflect, method: 'apply', parameters: [computedDefault, undefined, [given.value]] }
        : { target: [{ value: given.value }], method: 'at', parameters: [0] };
    },
  };
  return asked;
}

function computedDefault(compute: () => unknown): Default {
  return {
    get value(): unknown {
      return compute();
    },
  };
}
