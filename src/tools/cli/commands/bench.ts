import { writeFile } from 'node:fs/promises';
import type { TypeInformation } from '../../../types/index.js';
import { compareModes } from '../../compare/index.js';
import { UsageError } from '../exit.js';
import { choicesAmong, loadJobAndTypes, type JobAndTypes, typeNamed } from '../job-and-types.js';
import { finishWith, type OutputOptions } from '../output.js';
import type { Program } from '../program.js';
import { readSamples } from '../samples.js';

interface BenchOptions extends OutputOptions {
  readonly type?: string;
  readonly records: number;
  readonly svg?: string;
}

export async function bench(program: Program, samplesFile: string, options: BenchOptions): Promise<void> {
  const findings = await loadJobAndTypes(program);
  const type =
    options.type === undefined
      ? onlyType(findings, program.file)
      : typeNamed(options.type, findings, program.file);
  const samples = await readSamples(samplesFile, type, options.records);
  const comparison = compareModes(type, samples, { config: findings.config });
  if (options.svg !== undefined) await writeFile(options.svg, comparison.toSVG());
  finishWith({ data: comparison, text: String(comparison) }, options);
}

/** Classes without described fields do not count. */
function onlyType({ types }: JobAndTypes, file: string): TypeInformation {
  const described = [...types.values()].filter(({ descriptor }) => descriptor.kind !== 'generic');
  const count = new Set(described.map(({ descriptor }) => descriptor)).size;
  if (count === 1) return described[0];
  throw new UsageError(`${file} has ${count || 'no'} described types. ${choicesAmong(types)}`);
}
