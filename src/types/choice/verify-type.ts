import { CodeGenerationError, PathError } from '../../../serializers/core/index.js';
import {
  childrenOf,
  type PojoType,
  resolve,
  type ResolvedType,
  typeName,
} from '../../../serializers/model/index.js';
import { hiddenStateMistakes } from '../arguments.js';
import { refuseMistakes } from '../type-declaration-error.js';
import type { ConfigContext } from './config-context.js';

/** Finds, before any value is written, all that the config's choices make impossible. */
export function verifyType(root: ResolvedType, context: ConfigContext): void {
  const mistakes: string[] = [];
  const paths = new Map([[root, typeName(root)]]);
  for (const [type, path] of paths) {
    const { kind, reason, remedy } = context.choose(type);
    if (kind === 'custom') continue;
    if (type.kind === 'generic' && !context.settings.genericTypes) {
      mistakes.push(
        `${path}: expected a described type, as generic types are disabled, but ${reason}. ${remedy}`,
      );
    }
    if (type.kind === 'pojo') mistakes.push(...pojoMistakes(type, path, context));
    // As in Flink, forcing the generic serializer on a POJO covers its fields.
    if (kind === 'generic') continue;
    for (const child of childrenOf(type)) {
      if (!paths.has(resolve(child.type))) paths.set(resolve(child.type), path + child.step);
    }
  }
  refuseMistakes(mistakes);
}

function* pojoMistakes(type: PojoType, path: string, context: ConfigContext): Generator<string> {
  yield* hiddenStateMistakes(
    path,
    type.class,
    `Use ordinary fields, or register a serializer for ${type.name}.`,
  );
  if (type.migratedParent !== undefined && type.migration === undefined)
    yield `${path}: expected a migratedFrom of its own, as it inherits the fields of ${type.migratedParent}, which has one. Declare how an earlier ${type.name} becomes today's.`;
  for (const field of type.fields) {
    if (field.default === undefined) continue;
    try {
      context.coderFor(resolve(field.type)).copy(field.default.value, 0);
    } catch (error) {
      // A compiled codec may import its source where no code can be generated. drey compile has checked the default.
      if (error instanceof CodeGenerationError) continue;
      if (!(error instanceof PathError)) throw error;
      yield error.within(`${path}, the default of ${field.name}`, '').message;
    }
  }
}
