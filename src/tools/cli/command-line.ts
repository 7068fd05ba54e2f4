import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { bench } from './commands/bench.js';
import { compile } from './commands/compile.js';
import { explain } from './commands/explain.js';
import { generate } from './commands/generate.js';
import { inspect } from './commands/inspect.js';
import { lock } from './commands/lock.js';
import { run } from './commands/run.js';
import { USAGE_ERROR } from './exit.js';
import { applySettings } from './settings.js';

const { version } = createRequire(import.meta.url)('../package.json') as { version: string };

const TYPE_OPTION = new Option('-t, --type <name>', 'the exported type or class to use');
const JSON_OPTION = new Option('--json', 'print JSON');

/** `trailing` is what came after `--`: it goes to the user's program, whatever it looks like. */
export function createCommandLine(trailing: readonly string[]): Command {
  const drey = new Command('drey')
    .description('Runs stream jobs, and shows how their types are serialized.')
    .version(version)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_ERROR));

  const command = (name: string, summary: string, example: string): Command =>
    drey
      .command(name)
      .description(summary)
      .option('-D <key=value>', "set an option by Flink's key; may be repeated", addDefinition)
      .option('-c, --config <file>', 'read options from a YAML file')
      .hook('preAction', (self) => applySettings(self.opts()))
      .addHelpText('after', `\nExample:\n  drey ${name} ${example}`);

  command('run', 'run a .ts or .js job', 'job.ts -p 4 --ui --input orders.csv')
    .argument('<job>', 'the program that executes the job')
    .argument('[arguments...]', 'passed to the program, as is everything after --')
    .option('-p, --parallelism <count>', 'the default parallelism', wholeNumber)
    .option('-s, --from-savepoint <path>', 'start from a savepoint')
    .option('--ui', 'serve the web view on loopback')
    .allowUnknownOption()
    .action((file, args, options) => run({ file, args: [...args, ...trailing] }, options));

  command('explain', 'show the serializer of each field, and why', 'types.ts --type Order')
    .argument('<file>', 'a job, or a module that exports types')
    .argument('[arguments...]', 'passed to the program, as is everything after --')
    .addOption(TYPE_OPTION)
    .addOption(JSON_OPTION)
    .allowUnknownOption()
    .action((file, args, options) => explain({ file, args: [...args, ...trailing] }, options));

  command('bench', 'compare the serializer modes on your own data', 'types.ts orders.csv --type Order')
    .argument('<file>', 'a module that exports the type, or a job that uses it')
    .argument('<samples>', 'a .csv, .tsv, .json, .jsonl, .ndjson or .avro file')
    .addOption(TYPE_OPTION)
    .option('-n, --records <count>', 'how many records to read', wholeNumber, 10_000)
    .option('--svg <file>', 'also write a chart')
    .addOption(JSON_OPTION)
    .action((file, samples, options) => bench({ file, args: trailing }, samples, options));

  command(
    'inspect',
    "show what a savepoint, an Avro file or a codec's bytes hold",
    'savepoint-1a2b3c --job job.ts',
  )
    .argument(
      '<path>',
      "a savepoint, a checkpoint directory, an Avro file, or a codec's stream, batch or message",
    )
    .option('--job <file>', 'check that this job can restore the savepoint; its arguments go after --')
    .option('--state', "print a savepoint's keys and values, as JSON Lines")
    .option(
      '-n, --records <count>',
      'how many records to show; by default, 5 of an Avro file or a stream, and all of a batch or of --state',
      wholeNumber,
    )
    .addOption(JSON_OPTION)
    .action((path, options) => inspect(path, trailing, options));

  command('lock', "record each version of a file's exported types, for codecs to read", 'types.ts --check')
    .argument('<file>', 'a module that exports types, zod schemas or codecs')
    .option(
      '--check',
      'change nothing; fail if a version is not recorded, or an earlier one is not read whole',
    )
    .option('--lock-file <file>', 'where the versions are kept', 'drey.lock.json')
    .addOption(JSON_OPTION)
    .action((file, options) => lock({ file, args: trailing }, options));

  command(
    'compile',
    "write a file's exported codecs as a module that generates no code",
    'codecs.ts -o codecs.compiled.js',
  )
    .argument('<file>', 'a module that exports codecs')
    .option('-o, --out <file>', 'the module to write, beside its declarations; by default FILE.compiled.js')
    .option('--check', 'change nothing; fail if the module is stale')
    .action((file, options) => compile({ file, args: trailing }, options));

  drey
    .command('generate')
    .description('write descriptions for TypeScript types, or for Avro and Protobuf schemas')
    .argument('<files...>', 'a .ts file, or .avsc, .avdl and .proto files')
    .option('-o, --out <file>', 'write the module to a file instead of printing it')
    .option('--check', 'change nothing; fail if the file of --out is out of date')
    .option(
      '-I, --include <folder>',
      'also look here for imports and named types; may be repeated',
      (folder: string, earlier: string[] = []) => [...earlier, folder],
    )
    .addOption(new Option('--longs <type>', 'what an Avro long is').choices(['bigint', 'number']))
    .addHelpText(
      'after',
      '\nExamples:\n  drey generate types.ts -o types.drey.ts\n  drey generate order.avsc shop.proto -o src/schemas.ts',
    )
    .action((files, options) => generate(files, options));

  return drey;
}

function addDefinition(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined)
    throw new InvalidArgumentError('Expected key=value, such as pipeline.force-avro=true.');
  return { ...earlier, [key]: value };
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}
