import type { EnumType } from '../../serializers/model/index.js';
import { OBJECT, optionMistakes } from './arguments.js';
import { mistake, refuseMistakes } from './type-declaration-error.js';
import { TypeInformation } from './type-information.js';

/** The options of `Types.ENUM`. */
export interface EnumOptions<Member> {
  /** The member that replaces a stored member which this enum lacks, such as a member that a later version added. */
  readonly otherwise?: Member;
}

/** One of these strings or numbers. Their order gives the ordinals that are written. */
export function enumType<const Member extends string | number>(
  members: readonly Member[],
  options?: EnumOptions<NoInfer<Member>>,
): TypeInformation<Member>;
/** A member of a TypeScript enum, or a value of an object of constants, by order of declaration. */
export function enumType<const Enum extends Readonly<Record<string, string | number>>>(
  members: Enum,
  options?: EnumOptions<NoInfer<Enum[keyof Enum]>>,
): TypeInformation<Enum[keyof Enum]>;
export function enumType(
  given: readonly (string | number)[] | Readonly<Record<string, string | number>>,
  options: EnumOptions<string | number> = {},
): TypeInformation {
  const members = Array.isArray(given)
    ? given.map((value: string | number) => ({ name: String(value), value }))
    : namedMembers(typeof given === 'object' ? (given ?? {}) : {});
  const mistakes = members.flatMap(({ value }) =>
    typeof value === 'string' || Number.isFinite(value)
      ? []
      : mistake('Types.ENUM', 'a string or a finite number', value, 'Use Types.UNION for other values.'),
  );
  if (members.length === 0)
    mistakes.push(
      mistake('Types.ENUM', 'at least one member', given, "Write Types.ENUM(['A', 'B']), or pass an enum."),
    );
  if (new Set(members.map(({ name }) => name)).size < members.length)
    mistakes.push('Types.ENUM: a member is listed twice. Remove one.');
  const type: EnumType = { kind: 'enum', members, otherwise: options?.otherwise };
  refuseMistakes(mistakes);
  refuseMistakes([
    ...(OBJECT[1](options)
      ? optionMistakes('Types.ENUM', options, { otherwise: ['a member', () => true] })
      : [
          mistake('Types.ENUM', 'options', options, 'Pass the members as one array, and then { otherwise }.'),
        ]),
    ...otherwiseMistakes(type, 'Types.ENUM'),
  ]);
  return new TypeInformation(type);
}

export function otherwiseMistakes({ members, otherwise }: EnumType, path: string): string[] {
  if (otherwise === undefined || members.some(({ value }) => value === otherwise)) return [];
  return [mistake(`${path}, otherwise`, 'a member of the enum', otherwise, 'Add it to the members.')];
}

/** A numeric enum also maps each number back to its name. */
function namedMembers(constants: object): EnumType['members'] {
  const values = new Map(Object.entries(constants as Record<string, string | number>));
  const isReverse = (key: string, value: string | number): boolean =>
    typeof value === 'string' && values.get(value) === Number(key);
  return [...values]
    .filter(([key, value]) => !isReverse(key, value))
    .map(([name, value]) => ({ name, value }));
}
