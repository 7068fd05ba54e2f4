import { bytesToText, EXPECTED, isPlainBytes, js, NodeBuffer, textToBytes } from '../../core/index.js';
import type { Scalar } from './scalar.js';
import { adoptAsBuffer, adoptAsBytes, asBuffer, isBuffer, itself } from '../runtime/scalars.js';

/** Either alphabet, padded or not. A decoder alone would skip what is not base64. */
function parseBase64(text: string): Uint8Array | undefined {
  const digits = text.slice(0, text.length - (text.endsWith('==') ? 2 : text.endsWith('=') ? 1 : 0));
  return digits.length % 4 === 1 || /[^\w+/-]/.test(digits) ? undefined : textToBytes(digits, 'base64');
}

export const BYTES: Scalar<Uint8Array> = {
  expectation: EXPECTED.BYTES,
  category: Uint8Array,
  test: (value, scope) => js`${scope.constant(isPlainBytes)}(${value})`,
  isExact: (value, scope) => js`${value}.constructor !== ${scope.constant(NodeBuffer, 'Buffer')}`,
  copy: (value) => js`new Uint8Array(${value})`,
  text: { expected: 'base64 text', format: (bytes) => bytesToText(bytes, 'base64'), parse: parseBase64 },
  widensTo: ['BUFFER'],
  adopt: adoptAsBytes,
};

/** Where the host has no Buffer, a Uint8Array takes its place. */
export const BUFFER: Scalar<Uint8Array> = {
  expectation: { expected: 'a Buffer', remedy: 'Wrap it in Buffer.from, or use Types.BYTES.' },
  category: Uint8Array,
  test: (value, scope) => js`${scope.constant(isBuffer)}(${value})`,
  copy: (value, scope) => js`${scope.constant(asBuffer)}(new Uint8Array(${value}))`,
  text: {
    ...BYTES.text!,
    parse(text) {
      const bytes = parseBase64(text);
      return bytes && asBuffer(bytes);
    },
  },
  standIn: { name: 'BYTES', to: itself, from: asBuffer },
  widensTo: ['BYTES'],
  adopt: adoptAsBuffer,
};
