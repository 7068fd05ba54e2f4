/** How many levels of recursive or schemaless nesting one value may have. */
export const MAX_DEPTH = 1000;

/** The most zero-byte elements, such as literals, in one message. The size of the input does not bound their count. */
export const MAX_EMPTY_ELEMENTS = 1_000_000;

/** The most bytes in one message, which is also the most that Flink's counts can express. */
export const MAX_MESSAGE_BYTES = 2 ** 31 - 1;

/** The most elements to allocate before they are read. Nested arrays could each claim to fill the rest of the input. */
export const LONGEST_PREALLOCATED = 1024;

/** About how many bytes of V8's heap each thing takes. A reader passes their sum to `DataInput.reserveHeap`. */
export const HEAP_BYTES = {
  /** An element of an array, or a field of an object. */
  slot: 8,
  /** A plain object or an instance, without its fields. */
  object: 32,
  array: 56,
  /** An empty Map or Set, or an object that V8 keeps as a dictionary. */
  table: 200,
  /** An entry in a table. */
  entry: 48,
  /** A typed array with its ArrayBuffer. */
  typedArray: 200,
  date: 112,
  /** A string without its characters, a bigint, or a number that is not a small integer. */
  boxed: 24,
} as const;
