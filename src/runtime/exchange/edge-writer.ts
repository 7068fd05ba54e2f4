import type { Coder, TypeSerializer } from '../../../serializers/core/index.js';
import type { Edge, JobGraph } from '../job/graph.js';
import { coderOf } from '../job/serializers.js';
import { keyGroupOf, subtaskOfKeyGroup } from '../state/key-groups.js';
import { monomorphic } from '../task/monomorphic.js';
import { FRAME_SIZE, type OutputChannel } from './output-channel.js';

type Write = (value: unknown, keyHash: number) => void;
type ChooseChannel = (keyHash: number) => OutputChannel;

/** The subtasks at the edge's other end that this one exchanges records with. */
export function partnersOf(edge: Edge, subtask: number, theirParallelism: number): number[] {
  return edge.partitioning === 'forward'
    ? [subtask]
    : Array.from({ length: theirParallelism }, (_, index) => index);
}

/** Returns the function that serializes each record into the channel that the edge's partitioning picks. */
export function createEdgeWriter(
  graph: JobGraph,
  edge: Edge,
  subtask: number,
  channels: readonly OutputChannel[],
  serializer: TypeSerializer<unknown>,
): Write {
  const { maxParallelism } = graph;
  const choose =
    edge.partitioning === 'hash'
      ? monomorphic(byKeyGroup)(
          Array.from(
            { length: maxParallelism },
            (_, group) => channels[subtaskOfKeyGroup(group, channels.length, maxParallelism)],
          ),
          maxParallelism,
          keyGroupOf,
        )
      : monomorphic(inTurn)(channels, subtask % channels.length);
  // A process function's timers and records share its state, so the order between them matters.
  const hasTimers = graph.operators.some(({ kind }) => kind === 'process');
  return monomorphic(writing)(choose, coderOf(serializer), edge.timestamps, hasTimers, FRAME_SIZE);
}

function byKeyGroup(
  channels: readonly OutputChannel[],
  groups: number,
  groupOf: typeof keyGroupOf,
): ChooseChannel {
  return (keyHash) => channels[groupOf(keyHash, groups)];
}

function inTurn(channels: readonly OutputChannel[], first: number): ChooseChannel {
  let next = first;
  return () => {
    const channel = channels[next];
    next = next + 1 === channels.length ? 0 : next + 1;
    return channel;
  };
}

function writing(
  choose: ChooseChannel,
  coder: Pick<Coder, 'write'>,
  hasTimestamps: boolean,
  hasTimers: boolean,
  frameSize: number,
): Write {
  return (value, keyHash) => {
    const channel = choose(keyHash);
    if (hasTimestamps) channel.writeTime(hasTimers);
    coder.write(value, channel.output);
    if (++channel.count >= channel.recordLimit || channel.output.length >= frameSize) channel.flush();
  };
}
