import { explainType } from '../../../types/index.js';
import { explainJob, jobAsText, typeAsText } from '../../explain/index.js';
import { UsageError } from '../exit.js';
import { choicesAmong, loadJobAndTypes, type JobAndTypes, typeNamed } from '../job-and-types.js';
import { finishWith, type OutputOptions, type Report } from '../output.js';
import type { Program } from '../program.js';

interface ExplainOptions extends OutputOptions {
  readonly type?: string;
}

export async function explain(program: Program, options: ExplainOptions): Promise<void> {
  const findings = await loadJobAndTypes(program);
  finishWith(reportOn(findings, program.file, options.type), options);
}

function reportOn(findings: JobAndTypes, file: string, typeName: string | undefined): Report {
  const { job, types, config } = findings;
  if (typeName !== undefined) {
    const data = explainType(typeNamed(typeName, findings, file), config);
    return { data, text: typeAsText(data) };
  }
  if (job !== undefined) {
    const data = explainJob(job);
    return { data, text: jobAsText(data) };
  }
  if (types.size === 0)
    throw new UsageError(`${file} executes no job and exports no type. ${choicesAmong(types)}`);
  const explained = Array.from(types, ([name, type]) => [name, explainType(type, config)] as const);
  return {
    data: { types: Object.fromEntries(explained) },
    text: explained.map(([name, each]) => typeAsText(each, name)).join('\n\n'),
  };
}
