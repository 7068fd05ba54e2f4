// A stored class and its subclasses. Each is matched by name, and converted as its own type says.
import { Incompatibility, js, once } from '../core/index.js';
import {
  type Conversion,
  lower,
  type PojoType,
  type ProductNode,
  prototypeOf,
  resolve,
  type ResolvedType,
  revisionOf,
  storedNamesOf,
  wireNameOf,
} from '../model/index.js';
import { type Comparison, convertingType, type TargetType, type Step } from './comparison.js';
import { asFunction, calling, type Convert, composeConversions } from './conversion-code.js';
import { namingRemedy, type PojoNode, type SnapshotNode } from './snapshot.js';

export function migrateSubclasses(
  node: PojoNode & SnapshotNode,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const { storedContext } = comparison;
  const own = unwrapped(comparison.step(comparison.addNode({ ...node, subclasses: [] }), today, path));
  const steps = subclassSteps(node, today, path, comparison);
  const isGeneric = node.carrier === 'generic';
  // Evaluated when a value is read, because in a recursive type a subclass's step may not be complete yet.
  const subclasses = once(() =>
    node.subclasses.map(({ name, wireName, isTagged }, at) => {
      const { stored, convert } = unwrapped(steps[at]);
      if (stored.kind !== 'pojo')
        return {
          isTagged,
          type: storedContext.customSubclass(resolve(convertingType(steps[at])), name, wireName),
        };
      return {
        isTagged,
        convert,
        type: isGeneric || !convert ? stored : storedContext.variantOf(stored, builderOf(stored, convert)),
      };
    }),
  );
  const base = own.stored as PojoType;
  if (!isGeneric) return { stored: storedContext.variantOf(base, builderOf(base, own.convert), subclasses) };
  const convertOwn = asFunction(storedContext, () => own.convert);
  const byPrototype = once(() => {
    const converted = subclasses().filter((subclass) => 'convert' in subclass);
    return new Map<unknown, Convert>(
      converted.map(({ type, convert }) => [prototypeOf(type), asFunction(storedContext, () => convert)]),
    );
  });
  const convert: Convert = (value) =>
    (byPrototype().get(Object.getPrototypeOf(value ?? 0)) ?? convertOwn)(value);
  return { stored: storedContext.variantOf(base, undefined, subclasses), convert: calling(convert) };
}

/** The step with its conversions taken out of its type. */
function unwrapped({ stored, convert }: Step): { stored: ResolvedType; convert?: Conversion } {
  const type = resolve(stored);
  if (type.kind !== 'mapped' || !type.convert) return { stored: type, convert };
  return unwrapped({ stored: type.base, convert: composeConversions(type.convert, convert) });
}

/**
 * A conversion around the class would also receive instances of its subclasses, so the conversion is moved into the
 * class's `build`.
 */
function builderOf(type: PojoType, convert: Conversion | undefined): PojoType['build'] {
  if (convert === undefined) return type.build;
  return (values, target, scope) => {
    const built = scope.name('built');
    return js`${(lower(type) as ProductNode).build(values, built, scope)} const ${target} = ${convert(built, scope)};`;
  };
}

function subclassSteps(
  node: PojoNode & SnapshotNode,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step[] {
  const { context, nodes } = comparison;
  if (today?.kind !== 'pojo')
    return node.subclasses.map(({ name, type }) => comparison.step(type, today, `${path}<${name}>`));
  const { tagged, known } = context.subclassesOf(today);
  const byName = new Map<string, PojoType[]>();
  for (const subclass of known())
    for (const name of new Set(storedNamesOf(subclass, context)))
      byName.set(name, [...(byName.get(name) ?? []), subclass]);
  comparison.note(
    'changed',
    node.carrier === 'avro' && node.subclasses.filter(({ isTagged }) => isTagged).length !== tagged.length,
  );
  return node.subclasses.map(({ name, wireName, isTagged, type }, tag) => {
    const subclassPath = `${path}<${name}>`;
    const refuse = (reason: string): Step =>
      comparison.refusedStep(type, new Incompatibility(subclassPath, reason));
    const [successor, rival] = byName.get(name) ?? [];
    if (!successor || rival)
      return refuse(
        `stored data may hold the subclass ${name}, which today's config ${rival ? 'has twice' : 'does not know'}. ${namingRemedy(name) ?? 'Register it with registerPojoType.'}`,
      );
    if (revisionOf(today) > (node.revision ?? 0) && revisionOf(successor) <= (nodes[type].revision ?? 0))
      return refuse(
        `stored data may hold the subclass ${name}, which the migratedFrom of ${today.name} cannot build. Give ${name} a migratedFrom of its own.`,
      );
    comparison.note(
      'changed',
      isTagged ? tagged[tag] !== successor : wireNameOf(successor, context) !== wireName,
    );
    return comparison.step(type, successor, subclassPath);
  });
}
