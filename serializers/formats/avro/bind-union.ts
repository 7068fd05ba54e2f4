// A union's value is that of one of its branches. Where that would lose the branch, it is wrapped as
// `{ [name of the branch]: value }`, as in Avro's JSON encoding.
import { anyOf, type Class, type Code, js, type Problem, SerializationError } from '../../core/index.js';
import {
  type EnumType,
  lower,
  type PojoType,
  type ProductNode,
  type ScalarNode,
  type SumNode,
  type TypeDescriptor,
  type UnionType,
} from '../../model/index.js';
import { branchName, holds, type ScalarSchema, type Schema, type UnionSchema, withBuilds } from './schema.js';

export interface Bound {
  readonly schema: Schema;
  readonly type: TypeDescriptor;
  /** What tells a record's values from another's: its class or its keys. It is known before the fields are bound. */
  readonly record?: Class | readonly string[];
}

/** One form of a branch's values. */
interface Member extends Bound {
  readonly isWrapper?: boolean;
}

export const NO_VALUES: EnumType = { kind: 'enum', members: [] };

const UNDEFINED: Problem = {
  expected: 'null or a value',
  received: 'undefined',
  remedy: "Set it to null: a schema's defaults are only for reading older data.",
};

export function bindUnion(bounds: readonly Bound[]): Bound {
  const schemas = bounds.map(({ schema }) => schema);
  const nullIndex = schemas.findIndex(({ kind }) => kind === 'null');
  const present = membersOf(bounds.filter(({ schema }) => schema.kind !== 'null'));
  // A fixed or a logical type holds fewer values than its description says, so it has a test of its own. If that test
  // fails, the branch is tried again last, only to report what is wrong with the value.
  const narrowed = present.filter(
    ({ schema, isWrapper }) => 'conversion' in schema && schema.conversion && !isWrapper,
  );
  const others = present.filter((member) => !narrowed.includes(member));
  const members = [...others, ...narrowed];
  const union: UnionType = { kind: 'union', members: members.map((member) => member.type) };

  const choosePresent: UnionSchema['choose'] = (value, path, emit, use) => {
    const useMember = ({ schema, type, isWrapper }: Member): Code =>
      isWrapper
        ? (lower(type) as ProductNode).open(value, path, emit, {
            fields: ([content]) => use(schemas.indexOf(schema), content),
          })
        : use(schemas.indexOf(schema));
    if (members.length === 1) return useMember(members[0]);
    return js`${narrowed.map((member) => js`if (${holds(member.schema as ScalarSchema, value, emit)}) { ${useMember(member)} } else`)}
      { ${(lower(union) as SumNode).choose(value, path, emit, (index) => useMember(members[index]))} }`;
  };
  const schema: UnionSchema = {
    kind: 'union',
    branches: schemas.map((branch) => wrapAmbiguousValues(branch, [...narrowed, ...others])),
    choose: (value, path, emit, use) =>
      nullIndex < 0
        ? choosePresent(value, path, emit, use)
        : js`if (${value} === null) { ${use(nullIndex)} }
          else if (${value} === undefined) throw new ${emit.constant(SerializationError)}(${emit.constant(UNDEFINED)}, ${path.arguments});
          else { ${choosePresent(value, path, emit, use)} }`,
  };
  const inner = members.length > 1 ? union : (members[0]?.type ?? NO_VALUES);
  return { schema, type: nullIndex < 0 ? inner : { kind: 'nullable', absent: 'null', inner } };
}

/**
 * Makes the branch wrap each value that would otherwise be written back as another branch. `members` are in the order
 * in which the writer tries them.
 */
function wrapAmbiguousValues(branch: Schema, members: readonly Member[]): Schema {
  if (!members.some(({ schema, isWrapper }) => schema === branch && isWrapper)) return branch;
  const bare = members.findIndex(({ schema, isWrapper }) => schema === branch && !isWrapper);
  const earlierSameShape = members
    .slice(0, Math.max(bare, 0))
    .filter((member) => valueShapeOf(member) === valueShapeOf(members[bare]));
  return withBuilds(branch, [
    (value, target, _path, emit) => {
      const isLost =
        bare < 0
          ? js`true`
          : anyOf([
              js`false`,
              ...earlierSameShape.map(({ schema }) => holds(schema as ScalarSchema, value, emit)),
            ]);
      return js`const ${target} = ${isLost} ? { [${branchName(branch)}]: ${value} } : ${value};`;
    },
  ]);
}

/**
 * Adds a wrapper for branches whose values have the same shape. Such a record is always wrapped. Any other branch wraps
 * only the values that another branch also holds.
 */
function membersOf(branches: readonly Bound[]): Member[] {
  const shapes = branches.map(valueShapeOf);
  const isSharedShape = (shape: unknown): boolean => shapes.indexOf(shape) !== shapes.lastIndexOf(shape);
  const wrapperShapes = branches
    .filter((_branch, index) => isSharedShape(shapes[index]))
    .map(wrapper)
    .map(valueShapeOf);
  return branches.flatMap((branch, index) => {
    if (!isSharedShape(shapes[index]) && !wrapperShapes.includes(shapes[index])) return [branch];
    return branch.record || branch.type.kind === 'pojo' ? [wrapper(branch)] : [branch, wrapper(branch)];
  });
}

/**
 * A key that is equal for branches whose values can be confused. Each number branch has its own key, because a number
 * reads back the same from any branch.
 */
function valueShapeOf({ schema, type, record }: Bound): unknown {
  const keys = record ?? (type.kind === 'pojo' ? type.fields.map(({ name }) => name) : undefined);
  if (keys) return typeof keys === 'function' ? keys : JSON.stringify(keys.toSorted());
  const { category } = lower(type) as ScalarNode;
  return category === 'number' ? schema : category;
}

function wrapper({ schema, type: content }: Bound): Member {
  const name = branchName(schema);
  const fields = [{ name, type: content, aliases: [] }];
  const type: PojoType = {
    kind: 'pojo',
    name: `{ ${JSON.stringify(name)}: … }`,
    aliases: [],
    transients: [],
    fields,
  };
  return { schema, type, isWrapper: true, record: [name] };
}
