// What one key holds of each kind of state, in memory and as bytes. The bytes are a stored format.
import type { DataInput, DataOutput } from '../../../serializers/index.js';
import { identityOf } from './keys.js';
import { PaneList } from './pane-list.js';

export interface Writer {
  serialize(value: unknown, output: DataOutput): void;
}

export interface Reader {
  deserialize(input: DataInput): unknown;
}

export interface StateLayout<Held = unknown> {
  /** Stored with the state. */
  readonly kind: string;
  write(held: Held, writers: readonly Writer[], output: DataOutput): void;
  read(readers: readonly Reader[], input: DataInput): Held;
}

/** By the identity of each map key. */
export type MapEntries = Map<unknown, [key: unknown, value: unknown]>;

export const VALUE: StateLayout = {
  kind: 'value',
  write: (value, [writer], output) => writer.serialize(value, output),
  read: ([reader], input) => reader.deserialize(input),
};

export const LIST: StateLayout<unknown[]> = {
  kind: 'list',
  write(elements, [writer], output) {
    output.writeVarUint(elements.length);
    for (const element of elements) writer.serialize(element, output);
  },
  read([reader], input) {
    const elements = [];
    for (let left = input.readVarUint(); left > 0; left--) elements.push(reader.deserialize(input));
    return elements;
  },
};

export const MAP: StateLayout<MapEntries> = {
  kind: 'map',
  write(entries, [keyWriter, valueWriter], output) {
    output.writeVarUint(entries.size);
    for (const [key, value] of entries.values()) {
      keyWriter.serialize(key, output);
      valueWriter.serialize(value, output);
    }
  },
  read([keyReader, valueReader], input) {
    const entries: MapEntries = new Map();
    for (let left = input.readVarUint(); left > 0; left--) {
      const key = keyReader.deserialize(input);
      const identity = identityOf(key);
      if (entries.has(identity))
        throw new Error('Two stored map keys have become equal under the new key type.');
      entries.set(identity, [key, valueReader.deserialize(input)]);
    }
    return entries;
  },
};

export function windowsLayout(contents: StateLayout): StateLayout<PaneList> {
  return {
    kind: `${contents.kind} per window`,
    write(panes, writers, output) {
      output.writeVarUint(panes.size);
      for (const pane of panes.all()) {
        output.writeDouble(pane.start);
        output.writeDouble(pane.end);
        contents.write(pane.contents, writers, output);
      }
    },
    read(readers, input) {
      const panes = new PaneList();
      for (let left = input.readVarUint(); left > 0; left--) {
        panes.add({
          start: input.readDouble(),
          end: input.readDouble(),
          contents: contents.read(readers, input),
        });
      }
      return panes;
    },
  };
}
