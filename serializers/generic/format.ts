// The numbers of the generic format, which docs/generic-format.md specifies. Stored data depends on each of them.

/** The first byte of a value. The bytes from 0x10 to 0x3f are those of the built-in classes. */
export const UNDEFINED = 0x00;
export const NULL = 0x01;
export const FALSE = 0x02;
export const TRUE = 0x03;
export const INT32 = 0x04;
export const FLOAT64 = 0x05;
export const BIGINT = 0x06;
export const LATIN1 = 0x07;
export const UTF16 = 0x08;
export const REFERENCE = 0x09;
export const DEFINE = 0x0a;
export const RECALL = 0x0b;

/** Each of these starts a range of `INLINE_LIMIT` bytes that hold a number themselves. */
export const INLINE_SLOT = 0x40;
export const INLINE_INTEGER = 0x80;
export const INLINE_ASCII = 0xc0;
export const INLINE_LIMIT = 0x40;

/** The first byte of a definition. */
export const RECORD = 0;
export const EXTENDED = 1;
export const REGISTERED = 2;
export const EXPLICIT = 3;

/** The first byte of a class reference. */
export const PLAIN = 0;
export const NO_PROTOTYPE = 1;
export const BUILT_IN = 2;
export const NAMED = 3;
export const TAGGED = 4;
export const NAMESAKE = 5;

export const MAX_SLOTS = 1024;

/** An object with more keys, or a longer one, is a dictionary: it is written with its keys and has no shape. */
export const MAX_SHAPE_KEYS = 256;
export const MAX_SHAPE_KEY_LENGTH = 128;
