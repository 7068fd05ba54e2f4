import type { Position, Shift } from '../graph.js';
import { LINE_BREAK } from './scripts.js';

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Replaces a range of a function's source, which may be empty, with one line of text. */
export interface Edit extends Range {
  readonly text: string;
}

export function replace({ start, end }: Range, text: string): Edit {
  return { start, end, text };
}

export function insert(offset: number, text: string): Edit {
  return { start: offset, end: offset, text };
}

/** Compilers leave notes for other tools inside the forms that they write. */
export function withoutComments(text: string): string {
  return text.replace(/\/\*[^*]*\*\/\s*/g, '');
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/**
 * Applies edits so that stack traces stay true: every line keeps its number, short replacements are padded, and
 * `shifts` says where columns had to move. `start` is the position of the source in its script.
 */
export function applyEdits(
  source: string,
  edits: readonly Edit[],
  start: Position,
): { code: string; shifts: Shift[] } {
  const shifts: Shift[] = [];
  let code = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const [firstLine, ...otherLines] = source.slice(edit.start, edit.end).split(LINE_BREAK);
    code += source.slice(done, edit.start) + edit.text.padEnd(firstLine.length);
    for (const line of otherLines) code += `\n${' '.repeat(line.length)}`;
    done = edit.end;
    const by = edit.text.length - firstLine.length;
    if (by > 0) shifts.push({ ...advance(start, source.slice(0, edit.start)), by });
  }
  return { code: code + source.slice(done), shifts };
}

function advance({ line, column }: Position, text: string): Position {
  const lines = text.split(LINE_BREAK);
  return { line: line + lines.length - 1, column: lines.at(-1)!.length + (lines.length === 1 ? column : 0) };
}
