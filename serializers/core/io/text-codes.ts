// In a batch, a short string may lie in a text section after the values, or in a dictionary. Joining many strings and
// writing them with one call is quicker than writing each. docs/formats.md specifies these bytes.
//
// No native string starts with a byte whose two low bits are set, as UTF-16 never has an odd size. The six bits above
// those are one of these codes.

/** Codes up to this one are the length of the next string of the first section. */
export const LONGEST_IN_FIRST_SECTION = 40;
/** The next byte is the length of the next string of the second section, which takes text beyond Latin-1. */
export const IN_SECOND_SECTION = 41;
/** This and the next three codes, with the next byte, name a slot of the dictionary. The string is in that slot. */
export const REFERENCE = 44;
/** As `REFERENCE`, but the string follows, and goes into the slot. */
export const DEFINITION = 48;

/** A longer string is always written in its place. */
export const LONGEST_CODED = 0xff;

export const DICTIONARY_SLOTS = 1024;

export function isTextCode(byte: number): boolean {
  return (byte & 3) === 3;
}
