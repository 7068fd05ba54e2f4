import { writeFile } from 'node:fs/promises';
import { FileSource } from '../../connectors/index.js';
import { compareModes, type TypeInformation } from '../../types/index.js';
import { UsageError } from '../exit.js';
import { choicesAmong, examine, typeNamed, type Findings } from '../findings.js';
import { finishWith, type OutputOptions } from '../output.js';
import type { Program } from '../program.js';
import { applySettings, type SettingsOptions } from '../settings.js';

interface BenchOptions extends SettingsOptions, OutputOptions {
  readonly type?: string;
  readonly records: number;
  readonly svg?: string;
}

type Reader = (path: string, type: TypeInformation) => FileSource<unknown>;

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/\.[ct]sv(\.gz)?$/i, FileSource.csv],
  [/\.(jsonl?|ndjson)(\.gz)?$/i, FileSource.jsonLines],
  [/\.avro(\.gz)?$/i, FileSource.avro],
];

export async function bench(program: Program, samplesFile: string, options: BenchOptions): Promise<void> {
  const read = readerOf(samplesFile);
  const findings = await examine(program, applySettings(options));
  const type =
    options.type === undefined
      ? onlyType(findings, program.file)
      : typeNamed(options.type, findings, program.file);
  const samples: unknown[] = [];
  for await (const record of read(samplesFile, type)) if (samples.push(record) >= options.records) break;
  if (samples.length === 0)
    throw new UsageError(`${samplesFile} holds no records. Give a file with at least one.`);

  const comparison = compareModes(type, samples, { config: findings.config });
  if (options.svg !== undefined) await writeFile(options.svg, comparison.toSVG());
  finishWith({ data: comparison, text: String(comparison) }, options);
}

function readerOf(path: string): Reader {
  const reader = READERS.find(([pattern]) => pattern.test(path))?.[1];
  if (reader !== undefined) return reader;
  throw new UsageError(
    `Cannot tell the format of ${path}. End its name in .csv, .tsv, .jsonl, .ndjson or .avro.`,
  );
}

/** Classes without described fields, such as serializers and functions, do not count. */
function onlyType({ types }: Findings, file: string): TypeInformation {
  const described = [...types.values()].filter(({ descriptor }) => descriptor.kind !== 'generic');
  const count = new Set(described.map(({ descriptor }) => descriptor)).size;
  if (count === 1) return described[0];
  throw new UsageError(`${file} has ${count || 'no'} described types. ${choicesAmong(types)}`);
}
