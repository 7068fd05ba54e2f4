import { type Code, js, madeBy, NOTHING } from '../../core/index.js';
import { constantsByValue } from '../classes/constants.js';
import type { SerializerContext } from '../context.js';
import type { PojoType } from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import type { Field, ProductNode } from '../nodes/node.js';
import type { Layout } from './layout.js';
import { PLAIN_POJO, writeConstantName } from '../runtime/subclasses.js';
import { subclassCoder } from './subclass-coder.js';

export interface InstanceLayoutOptions {
  /** In the order of their bytes. */
  readonly fields: readonly { readonly field: Field; readonly layout: Layout }[];
  /** Whether a constant's name goes before its fields. */
  readonly namesConstants: boolean;
  /** Statements that may assign `target` without building it. They end in `else`. */
  readonly orElse?: (variables: readonly Code[], target: Code, emit: Emitter) => Code;
}

/** A POJO after a byte that says whether it is of exactly its class. */
export function instanceLayout(
  node: ProductNode,
  spelling: InstanceLayoutOptions,
  context: SerializerContext,
): Layout {
  const type = node.type as PojoType;
  const fields = spelling.fields.map((each) => ({ ...each, index: node.fields.indexOf(each.field) }));
  const subclasses = subclassCoder(type, context);
  return {
    minSize: 1,
    write(value, path, emit) {
      const constants =
        type.class && spelling.namesConstants ? madeBy(constantsByValue, type.class) : undefined;
      const constant = emit.name('constant');
      const writeName = constants?.size
        ? js`const ${constant} = ${emit.constant(constants, 'constants')}.get(${value});
          if (${constant} !== undefined) {
            ${emit.throughOutput(js`${emit.constant(writeConstantName)}(${constant}, output);`, path)}
          }`
        : NOTHING;
      return js`${writeName} ${node.open(value, path, emit, {
        fields: (variables) => js`${emit.put('Uint8', PLAIN_POJO)}
          ${fields.map(({ field, index, layout }) => layout.write(variables[index], path.step(field.step), emit))}`,
        otherClass: emit.delegate(subclasses, value, path),
      })}`;
    },
    read(target, path, emit) {
      const variables = node.fields.map((field) => emit.name(field.name));
      const built = emit.name('built');
      return js`let ${target};
        if (bytes[position] === ${PLAIN_POJO}) {
          position++;
          ${fields.map(({ field, index, layout }) => layout.read(variables[index], path.step(field.step), emit))}
          ${spelling.orElse?.(variables, target, emit) ?? NOTHING} {
            ${node.build(variables, built, emit)}
            ${target} = ${built};
          }
        } else {
          ${emit.delegate(subclasses, built, path)}
          ${target} = ${built};
        }`;
    },
  };
}
