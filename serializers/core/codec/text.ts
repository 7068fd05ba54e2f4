// A codec's message as base64, for queues and stores that take only strings.
import { describeValue, DeserializationError } from '../errors.js';
import type { DataInput } from '../io/data-input.js';
import { openBlankInput } from '../io/decoding.js';
import { withWorkspace } from '../io/encoding.js';
import { BEYOND_LATIN1, unitAt } from '../io/text.js';
import { base64Slice, base64Write } from '../platform/index.js';
import type { GeneratedMethods } from './generated.js';

const PADDING = 0x3d;

/** The bytes are needed only for a moment, so they take no room in the pool. */
export function encodeText(methods: GeneratedMethods, value: unknown): string {
  return withWorkspace((output) => {
    // The text holds the very bytes that encode gives.
    output.sequential = false;
    methods.serialize(value, output);
    return base64Slice.call(output.bytes, output.start, output.position);
  });
}

/** An input that holds the text's message, as `openInput` gives one for bytes. */
export function openTextInput(text: string): DataInput {
  // Node's decoder looks only at the low byte of each character, so wider characters must be refused here.
  if (typeof text !== 'string' || text.length % 4 !== 0 || text === '' || BEYOND_LATIN1.test(text))
    throw notBase64(text);
  const last = text.length - 1;
  const padding = unitAt(text, last) !== PADDING ? 0 : unitAt(text, last - 1) !== PADDING ? 1 : 2;
  const length = (text.length / 4) * 3 - padding;
  const input = openBlankInput(length);
  // Node's decoder also skips characters that are not base64, and then writes too few bytes.
  if (base64Write.call(input.bytes, text, 0, length) === length) return input;
  input.finish();
  throw notBase64(text);
}

function notBase64(text: unknown): DeserializationError {
  return new DeserializationError({
    expected: 'the base64 text that encodeText returns',
    // The text is not quoted, as it may be a cache's JSON with a user's data in it.
    received: typeof text === 'string' ? `other text of length ${text.length}` : describeValue(text),
    remedy: 'Read bytes with decode, and JSON with a JsonConverter.',
  });
}
