// The numbers of the generic format, which docs/generic-format.md specifies. Stored data depends on each of them.

/** The first byte of a value. From 0x01 to 0x3f, it starts a string in Flink's form, as its length plus one. */
export const NULL = 0x00;
/** A longer string is quicker to copy whole, as `LATIN1` or `UTF16`. */
export const LONGEST_SHORT_TEXT = 40;

/** Each of these starts a range of `INLINE_LIMIT` bytes that hold a number themselves. */
export const INLINE_SLOT = 0x40;
export const INLINE_INTEGER = 0x80;
export const INLINE_LIMIT = 0x40;

export const FALSE = 0xc0;
export const TRUE = 0xc1;
export const UNDEFINED = 0xc2;
export const INT32 = 0xc3;
export const FLOAT64 = 0xc4;
export const BIGINT = 0xc5;
export const LATIN1 = 0xc6;
export const UTF16 = 0xc7;
export const REFERENCE = 0xc8;
export const DEFINE = 0xc9;
export const RECALL = 0xca;
export const FIRST_BUILTIN = 0xd0;

/** Precedes the key of a property that is not enumerable. */
export const HIDDEN = 0x00;
/** The value of a `constructor` property that holds the object's own class. */
export const OWN_CLASS = 0xcb;

/** The first byte of an array's contents. */
export const VALUES = 0;
export const INTEGERS = 1;
export const DOUBLES = 2;
export const SPARSE = 3;

/** The first byte of a definition. */
export const RECORD = 0;
export const EXTENDED = 1;
export const REGISTERED = 2;
export const EXPLICIT = 3;
export const CONSTANT = 4;
export const LIKELY_CONSTANT = 5;
/** A note on the version of the class, and then a definition of another kind. */
export const NOTED = 6;

/** The first byte of a class reference. */
export const PLAIN = 0;
export const NO_PROTOTYPE = 1;
export const BUILT_IN = 2;
export const NAMED = 3;
export const TAGGED = 4;
/** Only version 1 wrote this. Today, classes with the same name are given distinct stored names. */
export const NAME_AND_FINGERPRINT = 5;

export const MAX_SLOTS = 1024;

/** An object with more keys, or with a longer key, is a dictionary: it is written with its keys and has no layout. */
export const MAX_LAYOUT_KEYS = 256;
export const MAX_LAYOUT_KEY_LENGTH = 128;
