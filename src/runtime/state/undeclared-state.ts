// Reads stored state by its own description, where no operator declares it.
import type { DataInput } from '../../../serializers/core/index.js';
import { readerWithoutType, readSnapshot } from '../../../serializers/evolution/index.js';
import type { Identity } from '../../../serializers/model/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { ConfigContext } from '../../types/index.js';
import type { StoredState } from './entry-codec.js';
import { LIST, mapLayout, type Reader, VALUE, windowsLayout } from './layouts.js';

/** Only a custom serializer can read its own bytes. `whenCustom` gets its name, and must supply a reader or throw. */
export function snapshotReader(bytes: Uint8Array, whenCustom: (serializerName: string) => Reader): Reader {
  const snapshot = readSnapshot(bytes);
  const custom =
    snapshot.nodes.find((node) => node.kind === 'custom') ??
    snapshot.classes.find(({ isInUse }) => isInUse)?.serializer;
  if (custom !== undefined) return whenCustom(custom.name);
  const context = new ConfigContext({ kind: 'generic' }, new ExecutionConfig().getSerializerSettings());
  return { deserialize: readerWithoutType(snapshot, context) };
}

/** Returns the function that reads what one key holds of the state, as plain values. */
export function plainStateReader(
  { kind, isStamped }: StoredState,
  readers: Reader[],
): (input: DataInput) => unknown {
  const values = readers.at(-1)!;
  if (isStamped)
    readers[readers.length - 1] = { deserialize: (input) => (input.readDouble(), values.deserialize(input)) };
  if (kind === 'map') {
    // Keys without their classes may look alike, so none counts as another.
    const layout = mapLayout({ of: () => Symbol() } as unknown as Identity);
    return (input) => new Map(layout.read(readers, input).values());
  }
  const contents = kind.startsWith(LIST.kind) ? LIST : VALUE;
  if (kind === contents.kind) return (input) => contents.read(readers, input);
  const windows = windowsLayout(contents);
  return (input) =>
    windows
      .read(readers, input)
      .all()
      .map(({ start, end, contents: value }) => ({ start, end, value }));
}
