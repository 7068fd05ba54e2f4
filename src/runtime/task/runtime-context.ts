import { parametersAsText } from '../../config/global-job-parameters.js';
import { TypeInformation } from '../../types/index.js';
import type { RuntimeContext } from '../api/functions.js';
import { JobError, messageOf } from '../api/job-error.js';
import { ListHandle, MapHandle, ValueHandle } from '../state/handles.js';
import type { KeyedStore } from '../state/keyed-store.js';
import { LIST, MAP, VALUE, type StateLayout } from '../state/layouts.js';
import type { OperatorContext } from './operator.js';

export function createRuntimeContext(context: OperatorContext): RuntimeContext {
  const { task, node } = context;
  const { config } = task.serializers;
  return {
    signal: task.signal,
    getExecutionConfig: () => config,
    getGlobalJobParameters: () => parametersAsText(config.getGlobalJobParameters()),
    getTaskName: () => node.name,
    getIndexOfThisSubtask: () => task.subtask,
    getNumberOfParallelSubtasks: () => task.chain.parallelism,
    getMaxNumberOfParallelSubtasks: () => task.graph.maxParallelism,
    getAttemptNumber: () => task.attempt,
    getLongCounter: (name) => task.counter(name),
    getState: ({ name, type }) => new ValueHandle(...declareState(context, name, VALUE, [type])),
    getListState: ({ name, elementType }) =>
      new ListHandle(...declareState(context, name, LIST, [elementType])),
    getMapState: ({ name, keyType, valueType }) =>
      new MapHandle(...declareState(context, name, MAP, [keyType, valueType]), task.serializers.plain),
  };
}

export function declareState(
  { task, node, keyed }: OperatorContext,
  name: string,
  layout: StateLayout,
  types: readonly TypeInformation<unknown>[],
): [store: KeyedStore, slot: number] {
  if (keyed === undefined) {
    throw new JobError(
      `"${node.name}" declares the state "${name}", but only a map, filter, flatMap, process or reduce that directly follows keyBy has state.`,
    );
  }
  if (!types.every((type) => type instanceof TypeInformation)) {
    throw new JobError(
      `The state "${name}" needs the descriptor of its kind, such as a ListStateDescriptor for getListState.`,
    );
  }
  const serializers = types.map((type) => {
    try {
      return task.serializers.of(type);
    } catch (cause) {
      throw new JobError(`The state "${name}" of "${node.name}" has no serializer. ${messageOf(cause)}`, {
        cause,
      });
    }
  });
  return [keyed.store, keyed.store.declare(name, layout, serializers)];
}
