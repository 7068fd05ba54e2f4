// The definitions that a message can currently refer to. Each definition states its slot, and discards the definitions
// in that slot and all later slots. A writer may therefore start again at any time, and a reader need not know whether
// the message is sequential.
import { badBytes, type DataInput, type DataOutput, type MessageState } from '../../core/index.js';
import type { DefinitionReader } from './definition-readers.js';
import type { Definition } from './definitions.js';
import { DEFINE, INLINE_LIMIT, INLINE_SLOT, MAX_SLOTS, RECALL } from './format.js';
import { IdentityTable } from './object-tables.js';
import { writeTag, writeTagAndCount } from './primitives.js';

export class WrittenSlots implements MessageState {
  private readonly definitions = new IdentityTable();

  static of(output: DataOutput): WrittenSlots {
    return (output.state ??= new WrittenSlots()) as WrittenSlots;
  }

  /** Starts a value that uses this definition. Returns whether the definition had to be written in full. */
  startDefinedValue(definition: Definition, output: DataOutput): boolean {
    const { lastSlot } = definition;
    if (lastSlot >= INLINE_LIMIT || !this.definitions.hasNumber(definition, lastSlot))
      return this.search(definition, output);
    writeTag(output, INLINE_SLOT + lastSlot);
    return false;
  }

  reset(): void {
    this.definitions.clear();
  }

  private search(definition: Definition, output: DataOutput): boolean {
    const slot = this.definitions.findOrAdd(definition);
    if (slot === -1) this.define(definition, output);
    else if (slot < INLINE_LIMIT) writeTag(output, INLINE_SLOT + slot);
    else writeTagAndCount(output, RECALL, slot);
    definition.lastSlot = slot === -1 ? this.definitions.size - 1 : slot;
    return slot === -1;
  }

  private define(definition: Definition, output: DataOutput): void {
    const { definitions } = this;
    if (definitions.size > MAX_SLOTS) {
      definitions.clear();
      definitions.findOrAdd(definition);
    }
    writeTagAndCount(output, DEFINE, definitions.size - 1);
    definition.writeTo(output);
  }
}

export class ReadSlots implements MessageState {
  private readonly definitions: (DefinitionReader | undefined)[] = [undefined];
  private count = 0;

  static of(input: DataInput): ReadSlots {
    return (input.state ??= new ReadSlots()) as ReadSlots;
  }

  define(slot: number, definitionReader: DefinitionReader): void {
    if (slot > this.count || slot >= MAX_SLOTS) throw this.emptySlot(slot);
    this.keep(slot);
    this.definitions[this.count++] = definitionReader;
  }

  recall(slot: number): DefinitionReader {
    if (slot >= this.count) throw this.emptySlot(slot);
    return this.definitions[slot]!;
  }

  reset(): void {
    this.keep(0);
  }

  /** The input outlives its message, and must not keep a serializer's classes alive. */
  private keep(count: number): void {
    while (this.count > count) this.definitions[--this.count] = undefined;
  }

  private emptySlot(slot: number): Error {
    return badBytes(`one of the ${this.count} layouts that the message has defined`, `number ${slot + 1}`);
  }
}
