// What a file defines, found by running it up to the moment when it would start a job.
import { type Class, TypeSerializer } from '../../../serializers/core/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { hasClassSyntax } from '../../closures/index.js';
import { type Job, RichFunction } from '../../runtime/index.js';
import { jobHooks } from '../../stream/index.js';
import { TypeInformation } from '../../types/index.js';
import { UsageError } from './exit.js';
import { type Exports, type Program, runProgram } from './program.js';

/** How long a file that has loaded, and keeps the process alive, has to submit a job. */
const SUBMIT_TIMEOUT_MILLIS = 10_000;

export interface JobAndTypes {
  /** The first job that the file submits. It never starts. */
  readonly job: Job | undefined;
  /** By name. A file that waits for its job never gets to export anything, so these are then its streams' types. */
  readonly types: ReadonlyMap<string, TypeInformation>;
  readonly exports: Exports;
  /** The job's. Without a job, the command line's options, on top of any config that the file exports. */
  readonly config: ExecutionConfig;
}

export async function loadJobAndTypes(program: Program): Promise<JobAndTypes> {
  // Standard output is for the command's result alone.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  let exports: Exports = {};
  let patience: NodeJS.Timeout | undefined;
  const job = await new Promise<Job | undefined>((resolve, reject) => {
    jobHooks.interceptors.unshift((submitted) => new Promise(() => resolve(submitted)));
    process.once('beforeExit', () => resolve(undefined));
    const stopWaiting = (): void => {
      console.warn(`${program.file} is still running and has submitted no job, so only its exports count.`);
      resolve(undefined);
    };
    runProgram(program).then((all) => {
      exports = isType(all) ? { default: all } : { ...all };
      patience = setTimeout(stopWaiting, SUBMIT_TIMEOUT_MILLIS).unref();
    }, reject);
  });
  clearTimeout(patience);
  const types = new Map([...(job ? streamTypes(job) : []), ...exportedTypes(exports)]);
  return {
    job,
    types,
    exports,
    config: job?.program.config ?? exportedConfig(exports).configure(jobHooks.defaults),
  };
}

/** The name may be the export's or the type's. */
export function typeNamed(name: string, { types }: JobAndTypes, file: string): TypeInformation {
  const type = types.get(name) ?? [...types.values()].find((each) => String(each) === name);
  if (type !== undefined) return type;
  throw new UsageError(`${file} has no type "${name}". ${choicesAmong(types)}`);
}

export function choicesAmong(types: JobAndTypes['types']): string {
  return types.size === 0
    ? 'Export a class with @field, or a type such as Types.POJO(...).'
    : `Give --type one of: ${[...types.keys()].join(', ')}.`;
}

function streamTypes({ program }: Job): [string, TypeInformation][] {
  return program.operators
    .map(({ outputType }) => outputType)
    .filter(({ descriptor }) => descriptor.kind !== 'generic')
    .map((type) => [String(type), type]);
}

function exportedTypes(exports: Exports): [string, TypeInformation][] {
  return Object.entries(exports).flatMap(([name, value]): [string, TypeInformation][] =>
    isType(value) ? [[name, typeof value === 'function' ? TypeInformation.of(value) : value]] : [],
  );
}

function exportedConfig(exports: Exports): ExecutionConfig {
  return Object.values(exports).find((value) => value instanceof ExecutionConfig) ?? new ExecutionConfig();
}

function isType(value: unknown): value is TypeInformation | Class {
  if (typeof value !== 'function') return value instanceof TypeInformation;
  return (
    hasClassSyntax(value) && ![TypeSerializer, RichFunction].some((base) => value.prototype instanceof base)
  );
}
