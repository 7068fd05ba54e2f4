// A codec's message as base64, for queues and stores that take only strings.
import { describeValue, DeserializationError } from '../errors.js';
import type { DataInput } from '../io/data-input.js';
import { openBlankInput } from '../io/decoding.js';
import { BEYOND_LATIN1, unitAt } from '../io/text.js';
import { base64Slice, base64Write } from '../platform/index.js';

const PADDING = 0x3d;

export function messageToText(message: Uint8Array): string {
  return base64Slice.call(message, 0, message.length);
}

/** An input that holds the text's message, as `openInput` gives one for bytes. */
export function openTextInput(text: string): DataInput {
  // Node's decoder takes only the low byte of a character.
  if (typeof text !== 'string' || text.length % 4 !== 0 || text === '' || BEYOND_LATIN1.test(text))
    throw notBase64(text);
  const last = text.length - 1;
  const padding = unitAt(text, last) !== PADDING ? 0 : unitAt(text, last - 1) !== PADDING ? 1 : 2;
  const length = (text.length / 4) * 3 - padding;
  const input = openBlankInput(length);
  // It also passes over characters that are not base64, and then writes too few bytes.
  if (base64Write.call(input.bytes, text, 0, length) === length) return input;
  input.finish();
  throw notBase64(text);
}

function notBase64(text: unknown): DeserializationError {
  return new DeserializationError({
    expected: 'the base64 text that encodeText returns',
    // The text may be a cache's JSON, with a user's data in it.
    received: typeof text === 'string' ? `other text of length ${text.length}` : describeValue(text),
    remedy: 'Read bytes with decode, and JSON with a JsonConverter.',
  });
}
