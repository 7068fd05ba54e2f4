import type { CodeForm, Shift, ShippedScript } from '../graph.js';
import { originalPlace } from '../source-maps.js';

// Shipped code is compiled at the line and column that it had in its script, so V8's traces are right as they are
// unless that script has a source map. Such code gets a marked name, which is translated when a trace is made.

const MARKED_FRAME = /drey:shipped\/(\d+):(\d+):(\d+)/g;

const mappedCode: { script: ShippedScript; shifts: readonly Shift[] }[] = [];

/** The file name under which to compile a function. */
export function traceNameFor({ shifts }: CodeForm, script: ShippedScript): string {
  if (script.sourceMap === undefined) return script.name;
  if (mappedCode.length === 0) translateTraces();
  return `drey:shipped/${mappedCode.push({ script, shifts }) - 1}`;
}

function translateTraces(): void {
  const format = Error.prepareStackTrace;
  Error.prepareStackTrace = (error, frames) =>
    String(format(error, frames)).replace(
      MARKED_FRAME,
      (_frame, index: string, line: string, column: string) =>
        frameText(Number(index), Number(line) - 1, Number(column) - 1),
    );
}

function frameText(index: number, line: number, shiftedColumn: number): string {
  const { script, shifts } = mappedCode[index];
  let column = shiftedColumn;
  for (const shift of shifts) {
    if (shift.line === line && shift.column < column) column = Math.max(shift.column, column - shift.by);
  }
  const place = originalPlace(script, { line, column });
  return `${place.file}:${place.line + 1}:${place.column + 1}`;
}
