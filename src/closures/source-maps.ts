import { SourceMap, type SourceMapping, type SourceMapPayload } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Position, ShippedScript } from './graph.js';

const sourceMaps = new WeakMap<ShippedScript, SourceMap>();

/** Where the user wrote what is at this position of a script. */
export function originalPlace(
  script: ShippedScript,
  { line, column }: Position,
): Position & { file: string } {
  if (script.sourceMap !== undefined && !sourceMaps.has(script))
    sourceMaps.set(script, new SourceMap(script.sourceMap as SourceMapPayload));
  const entry: Partial<SourceMapping> = sourceMaps.get(script)?.findEntry(line, column) ?? {};
  const { originalSource: source, originalLine = line, originalColumn = column } = entry;
  const file = source?.startsWith('file:') ? fileURLToPath(source) : (source ?? script.name);
  return { file, line: originalLine, column: originalColumn };
}
