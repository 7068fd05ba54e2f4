// A module's codecs as a module that generates no code, and its declarations.
import { RUNTIME_VERSION } from '../../../serializers/compiled/index.js';
import { DescribedCodec } from '../../../serializers/evolution/index.js';
import { typeName, typesWithin } from '../../../serializers/model/index.js';
import type { ConfigContext } from '../../types/index.js';
import { CodecValues, type NamedCodec } from './codec-values.js';
import { memberAccess, propertyKey } from './literals.js';
import { ModuleWriter, UnwritableValue } from './module-writer.js';
import { specifierOf, type UserModule } from './user-modules.js';

export class CompileError extends Error {}

export interface CompileJob {
  /** The module that exports the codecs. */
  readonly source: UserModule;
  /** The user's other modules, in the order in which they are searched for classes, functions and serializers. */
  readonly others: readonly UserModule[];
  /** The path of the module to write. One that ends in `.cjs` is CommonJS. */
  readonly out: string;
}

export interface CompiledModule {
  readonly names: readonly string[];
  readonly code: string;
  readonly declarations: string;
  /** The user's files that the module imports. */
  readonly imported: readonly string[];
}

export function compileCodecs(job: CompileJob): CompiledModule {
  const codecs = Object.entries(job.source.exports)
    .filter((entry): entry is [string, DescribedCodec<unknown>] => entry[1] instanceof DescribedCodec)
    .sort(([one], [other]) => (one < other ? -1 : 1));
  const source = specifierOf(job.source.path, job.out);
  const values = new CodecValues(job.out);
  for (const module of [...job.others, job.source]) values.addExportsOf(module);
  for (const codec of codecs) values.addValuesWithin(codec, job.source);
  const writer = new ModuleWriter(values);
  const locals = codecs.map(([name, codec]) => {
    values.context = codec.context as ConfigContext;
    try {
      return writer.write(codec.precompiled(), name);
    } catch (error) {
      throw error instanceof UnwritableValue ? new CompileError(refusalOf([name, codec], error)) : error;
    }
  });
  const names = codecs.map(([name]) => name);
  const syntax = job.out.endsWith('.cjs') ? COMMON_JS : ES_MODULE;
  const banner = `// Written by drey compile from ${JSON.stringify(source)}. Change that file, and compile it again.`;
  const typesSource = JSON.stringify(source.replace(/\.([cm]?)tsx?$/, '.$1js'));
  return {
    names,
    imported: [...writer.imports.keys()].filter((specifier) => specifier.startsWith('.')),
    code: linesOf(
      banner,
      '/* eslint-disable */',
      ...syntax.prologue,
      ...Array.from(writer.imports, ([specifier, local]) => syntax.import(local, JSON.stringify(specifier))),
      `$runtime.requireVersion(${JSON.stringify(RUNTIME_VERSION)});`,
      writer.source,
      ...names.map((name, index) => syntax.export(locals[index], name)),
    ),
    declarations: linesOf(
      banner,
      `import type * as source from ${typesSource};`,
      ...names.flatMap((name, index) => [
        `declare const codec${index}: (typeof source)[${JSON.stringify(name)}];`,
        ES_MODULE.export(`codec${index}`, name),
      ]),
    ),
  };
}

const ES_MODULE = {
  prologue: [],
  import: (local: string, specifier: string) => `import * as ${local} from ${specifier};`,
  export: (local: string, name: string) => `export { ${local} as ${propertyKey(name)} };`,
};

const COMMON_JS = {
  prologue: ["'use strict';"],
  import: (local: string, specifier: string) => `const ${local} = require(${specifier});`,
  export: (local: string, name: string) => `exports${memberAccess(name)} = ${local};`,
};

function linesOf(...lines: string[]): string {
  return `${lines.join('\n')}\n`;
}

const FORMATS_WITH_SCHEMAS: Partial<Record<string, string>> = {
  protobuf: 'Protobuf',
  json: 'class-transformer',
};

function refusalOf([name, { type, context }]: NamedCodec, { message }: UnwritableValue): string {
  for (const part of typesWithin(type)) {
    const format = FORMATS_WITH_SCHEMAS[context.choose(part).family];
    if (format === undefined) continue;
    return `${name} cannot be compiled, as ${format} carries ${typeName(part)}. Describe it with Types.POJO, or use createCodec at run time.`;
  }
  return `${name} cannot be compiled, as its code needs ${message}, which no module exports. If a version in its history stored a described value with the generic serializer, rewrite that data with createCodec and drop the version.`;
}
