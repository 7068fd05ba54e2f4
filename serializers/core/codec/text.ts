// A codec's message as base64, for queues and stores that take only strings.
import { describeValue, DeserializationError } from '../errors.js';
import { bytesToText, textToBytes } from '../platform/index.js';

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

export function messageToText(message: Uint8Array): string {
  return bytesToText(message, 'base64');
}

/** Node's decoder passes over other characters, so damaged text could otherwise be read as another value. */
export function textToMessage(text: string): Uint8Array {
  if (typeof text === 'string' && text.length % 4 === 0 && BASE64.test(text))
    return textToBytes(text, 'base64');
  throw new DeserializationError({
    expected: 'the base64 text that encodeText returns',
    // The text may be a cache's JSON, with a user's data in it.
    received: typeof text === 'string' ? `other text of length ${text.length}` : describeValue(text),
    remedy: 'Read bytes with decode, and JSON with a JsonConverter.',
  });
}
