// The formats with one record on each line: text and JSON Lines.
import { DeserializationError } from '../../../serializers/core/index.js';
import { JsonSyntaxError } from '../../../serializers/formats/json/index.js';
import type { RecordError, InputFormat } from './format.js';
import { checkJsonValueCount } from './limits.js';
import { detach, LINE_END, LINE_FEED, readTextChunks } from './text-chunks.js';

const NO_ARRAY =
  "If the file is one JSON array: JSON Lines has one whole value on each line, with no array around them. jq -c '.[]' converts it.";

export function textFormat(): InputFormat<string> {
  return lineFormat((lines) => ({ records: lines.map(detach), flaws: [] }));
}

export function jsonLinesFormat<T>(parse: (text: string) => T): InputFormat<T> {
  return lineFormat((lines, firstLine) => {
    const records: T[] = [];
    const flaws: RecordError[] = [];
    lines.forEach((text, index) => {
      if (text.trim() === '') return;
      const excess = checkJsonValueCount(text);
      if (excess !== undefined) {
        const problem = withArrayHint(`expected ${excess.expected}, got more. ${excess.remedy}`, text);
        flaws.push({ line: firstLine + index, column: 1, text, problem });
        return;
      }
      try {
        records.push(parse(text));
      } catch (error) {
        if (!(error instanceof DeserializationError)) throw error;
        flaws.push({ line: firstLine + index, text: detach(text), ...describeJsonError(error, text) });
      }
    });
    return { records, flaws };
  });
}

function describeJsonError(
  error: DeserializationError,
  text: string,
): Pick<RecordError, 'column' | 'problem'> {
  const isSyntax = error instanceof JsonSyntaxError;
  const isPartOfDocument = isSyntax && (/^[[{]$/.test(text.trim()) || text.trimEnd().endsWith(','));
  return {
    column: isSyntax ? (error.position ?? 0) + 1 : 1,
    problem: isPartOfDocument ? `${error.message} ${NO_ARRAY}` : withArrayHint(error.message, text),
  };
}

function withArrayHint(problem: string, text: string): string {
  return /^\s*\[\s*[{\]]/.test(text) ? `${problem} ${NO_ARRAY}` : problem;
}

function lineFormat<T>(
  parse: (lines: string[], firstLine: number) => { records: T[]; flaws: RecordError[] },
): InputFormat<T> {
  return {
    recordEnd: async () => LINE_FEED,
    async *read(split, from) {
      for await (const { text, start, end } of readTextChunks(split, from, split.end)) {
        const lines = text.split(text.includes('\r') ? LINE_END : '\n');
        if (lines.at(-1) === '') lines.pop();
        yield { ...parse(lines, start.line), position: end };
      }
    },
  };
}
