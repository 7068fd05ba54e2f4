import type { OperatorContext } from '../task/operator.js';

/** Makes an input record safe to keep after the call: under object reuse, its producer may overwrite it. */
export function retainer({ task, program }: OperatorContext): (value: unknown) => unknown {
  if (!task.objectReuse) return (value) => value;
  const serializer = task.serializers.of(program.inputType);
  return (value) => serializer.copy(value);
}
