import { Inspector } from '../../closures/index.js';

interface ZodDefault {
  readonly value: unknown;
  zodDefinition(): { readonly type: string };
}

/**
 * The default as plain data, if zod was given a value. A function, as in `default(Date.now)`, must run for each value,
 * and calling it cannot prove that it is constant. Zod hides both kinds behind a getter, so only the inspector can tell
 * them apart.
 */
export function fixedZodDefault(candidate: object): { value: unknown } | undefined {
  if (typeof (candidate as ZodDefault).zodDefinition !== 'function') return undefined;
  const declared = candidate as ZodDefault;
  const definition = declared.zodDefinition();
  if (definition.type !== 'default') return undefined;
  const getter = Object.getOwnPropertyDescriptor(definition, 'defaultValue')?.get;
  return getter === undefined || closesOverValue(getter) ? { value: declared.value } : undefined;
}

function closesOverValue(getter: () => unknown): boolean {
  return Inspector.lend((inspector) => {
    const internals = inspector.internalsOf(getter as never);
    const variables = internals.kind === 'source' ? (internals.scopes.at(0)?.object ?? {}) : {};
    return 'defaultValue' in variables && typeof variables.defaultValue !== 'function';
  });
}
