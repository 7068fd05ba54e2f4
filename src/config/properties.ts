import { ConfigurationError } from './configuration-error.js';

const ENTRY = /^((?:\\.|[^\\=:\s])*)\s*[=:]?\s*(.*)$/s;
const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { t: '\t', n: '\n', r: '\r', f: '\f' };

/** Parses the text of a Java properties file. The last value of a repeated key wins. */
export function parseProperties(text: string): Map<string, string> {
  const properties = new Map<string, string>();
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimStart());
  for (let index = 0; index < lines.length; index++) {
    if (/^([#!]|$)/.test(lines[index])) continue;
    const lineNumber = index + 1;
    let entry = '';
    while (continues(lines[index] ?? '')) entry += lines[index++].slice(0, -1);
    const [, key, value] = ENTRY.exec(entry + (lines[index] ?? ''))!;
    properties.set(unescape(key, lineNumber), unescape(value, lineNumber));
  }
  return properties;
}

/** Whether the line ends in an odd number of backslashes. */
function continues(line: string): boolean {
  let backslashes = 0;
  while (line.at(-1 - backslashes) === '\\') backslashes++;
  return backslashes % 2 === 1;
}

function unescape(text: string, lineNumber: number): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/gs, (sequence, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(parseInt(escaped.slice(1), 16));
    if (escaped in CONTROL_CHARACTERS) return CONTROL_CHARACTERS[escaped];
    if (!/[\p{L}\d]/u.test(escaped)) return escaped;
    // Java drops this backslash, which silently turns C:\data into C:data.
    throw new ConfigurationError(
      `line ${lineNumber}: ${sequence} is not an escape. Write a backslash as \\\\.`,
    );
  });
}
