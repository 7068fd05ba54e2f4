import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { BATCH, MESSAGE } from '../../../../serializers/core/index.js';
import { fileIn } from '../../../runtime/index.js';
import { reportOnAvroFile } from '../avro-report.js';
import { UsageError } from '../exit.js';
import { loadJobAndTypes } from '../job-and-types.js';
import { reportOnCodecBytes } from '../codec-report.js';
import { finishWith, type OutputOptions } from '../output.js';
import { printState, reportOnSavepoint } from '../savepoint-report.js';

const AVRO_RECORDS_SHOWN = 5;

interface InspectOptions extends OutputOptions {
  readonly job?: string;
  readonly records?: number;
  readonly state?: boolean;
}

export async function inspect(path: string, args: readonly string[], options: InspectOptions): Promise<void> {
  const { job: file } = options;
  const format = await formatOf(path);
  if (format !== 'savepoint' && (file !== undefined || options.state))
    throw new UsageError(
      `${options.state ? '--state reads' : '--job checks'} a savepoint, and ${path} is ${format === 'avro' ? 'an Avro file' : "a codec's bytes"}.`,
    );
  if (format === 'avro')
    return finishWith(await reportOnAvroFile(path, options.records ?? AVRO_RECORDS_SHOWN), options);
  if (format === 'codec') {
    const [kind] = await firstBytesOf(path);
    return finishWith(await reportOnCodecBytes(path, kind, options.records), options);
  }
  const job = file === undefined ? undefined : (await loadJobAndTypes({ file, args })).job;
  if (file !== undefined && job === undefined)
    throw new UsageError(`${file} executes no job. Give the program that calls execute().`);
  if (options.state) return printState(path, job, options.records);
  finishWith(await reportOnSavepoint(path, job), options);
}

async function formatOf(path: string): Promise<'avro' | 'codec' | 'savepoint'> {
  if (!existsSync(path)) throw new UsageError(`There is no file or folder ${path}.`);
  if (statSync(path).isDirectory()) {
    if (existsSync(fileIn(path))) return 'savepoint';
    const inside = readdirSync(path).find((name) => existsSync(fileIn(join(path, name))));
    const example = inside === undefined ? '' : ` such as ${join(path, inside)},`;
    throw new UsageError(
      `${path} is not a savepoint. Give one savepoint's own folder,${example} or one Avro file.`,
    );
  }
  const start = await firstBytesOf(path);
  if (start[0] >= MESSAGE && start[0] <= BATCH) return 'codec';
  const magic = start.toString();
  if (magic === 'Obj\x01') return 'avro';
  if (magic === 'DREY') return 'savepoint';
  throw new UsageError(`${path} is not a savepoint, an Avro container file or a codec's bytes.`);
}

function firstBytesOf(path: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: 3 }));
}
