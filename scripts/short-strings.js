// Writes serializers/core/platform/short-strings.ts. Usage: node scripts/short-strings.js
import { writeFileSync } from 'node:fs';

const LONGEST_ASCII = 24;
const LONGEST_LATIN1 = 34;
const LONGEST_UTF16 = 32;

const indices = (length) => Array.from({ length }, (_, index) => index);

function reader(signature, longest, bodyFor) {
  const cases = indices(longest).map((last) => `    case ${last + 1}: ${bodyFor(indices(last + 1))}\n`);
  return `export function ${signature} {\n  switch (length) {\n${cases.join('')}    default: return '';\n  }\n}\n`;
}

const textOf = (units) => `String.fromCharCode(${units.join(', ')})`;

function asciiCase(offsets) {
  const units = offsets.map((offset) => `unit${offset}`);
  const loads = offsets.map((offset) => `unit${offset} = bytes[start + ${offset}]`);
  return `{ const ${loads.join(', ')}; return (${units.join(' | ')}) < 0x80 ? ${textOf(units)} : undefined; }`;
}

const latin1Case = (offsets) => `return ${textOf(offsets.map((offset) => `bytes[start + ${offset}]`))};`;
const utf16Case = (offsets) =>
  `return ${textOf(offsets.map((offset) => `view.getUint16(start + ${2 * offset}, true)`))};`;

const source = `// Written by scripts/short-strings.js: edit that, and not this.
// One \`String.fromCharCode\` call for each length, as it is fast only with a fixed number of arguments.

// Up to these numbers of characters, JavaScript beats a call into the host.
export const LONGEST_SHORT_ASCII = ${LONGEST_ASCII};
export const LONGEST_SHORT_LATIN1 = ${LONGEST_LATIN1};
export const LONGEST_SHORT_UTF16 = ${LONGEST_UTF16};

${reader('readShortAscii(bytes: Uint8Array, start: number, length: number): string | undefined', LONGEST_ASCII, asciiCase)}
${reader('readShortLatin1(bytes: Uint8Array, start: number, length: number): string', LONGEST_LATIN1, latin1Case)}
${reader('readShortUtf16(view: DataView, start: number, length: number): string', LONGEST_UTF16, utf16Case)}`;

writeFileSync(new URL('../serializers/core/platform/short-strings.ts', import.meta.url), source);
