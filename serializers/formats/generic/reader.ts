import { badBytes, type DataInput, readFailure, StringCache } from '../../core/index.js';
import { ARRAY } from './builtins/array.js';
import { builtinWithTag } from './builtins/index.js';
import type { DefinitionReader, DefinitionReaders } from './definition-readers.js';
import {
  BIGINT,
  DEFINE,
  FALSE,
  FIRST_BUILTIN,
  FLOAT64,
  INLINE_INTEGER,
  INLINE_LIMIT,
  INLINE_SLOT,
  INT32,
  LATIN1,
  NULL,
  RECALL,
  REFERENCE,
  TRUE,
  UNDEFINED,
  UTF16,
} from './format.js';
import { ObjectList } from './object-tables.js';
import { isShortText, readBigInt, readText, takeCached, unknownTag } from './primitives.js';
import { ReadSlots } from './slots.js';

/** Reads one record at a time. */
export class Reader {
  input!: DataInput;
  readonly objects = new ObjectList();
  readonly mapKeys = new StringCache();
  readonly elements = new StringCache();
  private slots!: ReadSlots;
  /** A registered serializer may call this coder again in the middle of a record. That call gets its own reader. */
  private forNestedCall: Reader | undefined = undefined;
  private isBusy = false;

  constructor(
    private readonly definitions: DefinitionReaders,
    private readonly root: string,
  ) {}

  record(input: DataInput): unknown {
    if (this.isBusy) return (this.forNestedCall ??= new Reader(this.definitions, this.root)).record(input);
    const { depth } = input;
    this.slots = ReadSlots.of(input);
    this.input = input;
    this.isBusy = true;
    try {
      return this.value();
    } catch (error) {
      input.depth = depth;
      throw readFailure(error, this.root);
    } finally {
      this.isBusy = false;
      this.input = undefined!;
      this.objects.clear();
    }
  }

  value(): unknown {
    const { input } = this;
    const tag = input.readUnsignedByte();
    if (tag < INLINE_SLOT) return tag === NULL ? null : readText(input, tag);
    if (tag < INLINE_INTEGER) return this.defined(this.recall(tag - INLINE_SLOT));
    if (tag < INLINE_INTEGER + INLINE_LIMIT) return tag - INLINE_INTEGER;
    if (tag === FIRST_BUILTIN) return this.array();
    return tag === DEFINE ? this.defined(this.define(input.readVarUint())) : this.other(tag);
  }

  /** Apart from `value`, so that the optimiser can inline the usual cases. */
  private other(tag: number): unknown {
    const { input } = this;
    switch (tag) {
      case UNDEFINED:
        return undefined;
      case FALSE:
        return false;
      case TRUE:
        return true;
      case INT32:
        return input.view.getInt32(input.advance(4), true);
      case FLOAT64:
        return input.view.getFloat64(input.advance(8), true);
      case BIGINT:
        return readBigInt(input);
      case LATIN1:
      case UTF16:
        return readText(input, tag);
      case REFERENCE:
        return this.earlier(input.readVarUint());
      case RECALL:
        return this.defined(this.recall(input.readVarUint()));
    }
    const builtin = builtinWithTag(tag);
    if (builtin === undefined) throw unknownTag('a value', tag);
    this.descend(builtin.heapBytes);
    return this.ascend(builtin.read(this));
  }

  /** Reads any value, and takes a short string from the cache. A cached string has its hash already, which helps a Map. */
  valueThroughCache(cache: StringCache): unknown {
    const { input } = this;
    const isCacheable = input.remaining > 0 && isShortText(input.bytes[input.position]);
    return isCacheable ? takeCached(cache, input, input.position) : this.value();
  }

  private defined(definition: DefinitionReader): unknown {
    this.descend(definition.heapBytes);
    return this.ascend(definition.read(this));
  }

  private array(): unknown {
    this.descend(ARRAY.heapBytes);
    return this.ascend(ARRAY.read(this));
  }

  private descend(heapBytes: number): void {
    this.input.heapBytes += heapBytes;
    this.input.descend();
  }

  private ascend(value: unknown): unknown {
    this.input.depth--;
    return value;
  }

  private earlier(index: number): unknown {
    const { size } = this.objects;
    if (index >= size)
      throw badBytes(`a reference to one of the ${size} objects before it`, `number ${index + 1}`);
    return this.objects.at(index);
  }

  private define(slot: number): DefinitionReader {
    const definitionReader = this.definitions.read(this.input, slot);
    this.slots.define(slot, definitionReader);
    return definitionReader;
  }

  private recall(slot: number): DefinitionReader {
    return this.definitions.ownReaderOf(this.slots.recall(slot));
  }
}
