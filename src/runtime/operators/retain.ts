import type { OperatorContext } from '../task/operator.js';

/** For each input, a function that copies its records. A function may change a record, so no two calls share one. */
export function inputCopiers({ task, inputs }: OperatorContext): ((value: unknown) => unknown)[] {
  return inputs.map(({ type }) => {
    const serializer = task.serializers.of(type);
    return serializer.isImmutable ? (value) => value : (value) => serializer.copy(value);
  });
}

/** Makes an input record safe to keep after the call: under object reuse, its producer may overwrite it. */
export function retainer({ task, program }: OperatorContext): (value: unknown) => unknown {
  if (!task.objectReuse) return (value) => value;
  const serializer = task.serializers.of(program.inputType);
  return (value) => serializer.copy(value);
}
