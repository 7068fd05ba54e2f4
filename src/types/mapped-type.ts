import type { Class } from '../../serializers/core/index.js';
import type { MappedType } from '../../serializers/model/index.js';
import { descriptorOf } from './descriptor-of.js';
import { mistake, refuseMistakes } from './type-declaration-error.js';
import { TypeInformation } from './type-information.js';

/** The two functions that convert between a value and its stored form. Each must undo the other. */
export interface Mapping<T, Base> {
  /** Converts a value to its stored form. */
  to(this: void, value: T): NoInfer<Base>;
  /** Converts the stored form back to the value. */
  from(this: void, base: NoInfer<Base>): T;
  /** What snapshots call the type, if that is not its class's name, which a minifier may change. */
  readonly name?: string;
}

export function mappedType<T, Base>(
  nameOrClass: string | { readonly prototype: T; readonly name: string },
  base: TypeInformation<Base>,
  mapping: Mapping<T, Base>,
): TypeInformation<T> {
  const target = typeof nameOrClass === 'function' ? (nameOrClass as Class) : undefined;
  const name: unknown = mapping?.name ?? target?.name ?? nameOrClass;
  const remedy = "Write Types.MAPPED('Name', base, { to, from }).";
  refuseMistakes([
    ...(typeof name === 'string' && name !== ''
      ? []
      : [mistake('Types.MAPPED', 'a name or a class', name, remedy)]),
    ...(['to', 'from'] as const)
      .filter((key) => typeof mapping?.[key] !== 'function')
      .map((key) => mistake(`Types.MAPPED, ${key}`, 'a function', mapping?.[key], remedy)),
  ]);
  const { to, from } = mapping as Pick<MappedType, 'to' | 'from'>;
  return new TypeInformation({
    kind: 'mapped',
    name: name as string,
    class: target,
    base: descriptorOf(base, 'Types.MAPPED'),
    to,
    from,
  });
}
