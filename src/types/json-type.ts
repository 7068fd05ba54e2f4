import type { Class } from '../../serializers/class.js';
import { hiddenStateOf } from '../../serializers/values/hidden-state.js';
import { mistake, TypeDeclarationError } from './type-declaration-error.js';
import { TypeInformation } from './type-information.js';

/** Which of class-transformer's decorators apply. */
export interface JsonTypeOptions {
  /** The groups to carry. A class whose `@Expose` names groups needs it; an empty array leaves them all out. */
  readonly groups?: readonly string[];
  /** The version that `since` and `until` are compared with. Without it, all apply. */
  readonly version?: number;
}

/** A class-transformer DTO, as JSON. */
export function jsonType<T>(target: Class<T>, { groups, version }: JsonTypeOptions = {}): TypeInformation<T> {
  if (typeof target !== 'function') {
    const remedy = 'If it is declared later or imported in a cycle, wrap the call in Types.LAZY(() => …).';
    throw new TypeDeclarationError([mistake('Types.JSON', 'a class', target, remedy)]);
  }
  const hidden = hiddenStateOf(target);
  if (hidden) {
    throw new TypeDeclarationError([
      `${target.name}: expected a class whose state is all in its fields, got one with ${hidden}. Use ordinary fields, or Types.CUSTOM.`,
    ]);
  }
  return new TypeInformation({ kind: 'json', class: target, groups: groups && [...groups], version });
}
