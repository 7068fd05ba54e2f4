// A module's codecs as a module that generates no code, and its declarations.
import {
  type Class,
  constructed,
  deferred,
  originOf,
  type TypeSerializer,
} from '../../../serializers/core/index.js';
import { CoderSerializer, RUNTIME_VERSION } from '../../../serializers/compiled/index.js';
import { DescribedCodec, DescribedSerializer } from '../../../serializers/evolution/index.js';
import { createGenericCoder } from '../../../serializers/formats/generic/index.js';
import {
  type ResolvedType,
  type SerializerContext,
  typeName,
  typesWithin,
} from '../../../serializers/model/index.js';
import type { ConfigContext } from '../../types/index.js';
import { GenericTables } from './generic-tables.js';
import { memberAccess, propertyKey } from './literals.js';
import { type Import, ModuleWriter, UnwritableValue, type WriterHooks } from './module-writer.js';
import { specifierOf, type UserModule } from './user-modules.js';
import { fixedZodDefault } from './zod-defaults.js';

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

type NamedCodec = readonly [name: string, codec: DescribedCodec<unknown>];

export function compileCodecs(job: CompileJob): CompiledModule {
  const codecs = Object.entries(job.source.exports)
    .filter((entry): entry is [string, DescribedCodec<unknown>] => entry[1] instanceof DescribedCodec)
    .sort(([one], [other]) => (one < other ? -1 : 1));
  const source = specifierOf(job.source.path, job.out);
  const hooks = new CodecHooks(job, codecs);
  const writer = new ModuleWriter(hooks);
  const locals = codecs.map(([name, codec]) => {
    hooks.current = codec;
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
        `declare const ${locals[index].replace(/\d+$/, String(index))}: (typeof source)[${JSON.stringify(name)}];`,
        ES_MODULE.export(locals[index].replace(/\d+$/, String(index)), name),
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

class CodecHooks implements WriterHooks {
  /** The codec that is being written. */
  current!: DescribedCodec<unknown>;
  private readonly imports = new Map<unknown, Import>();
  private readonly classes = new Map<unknown, Class>();
  private readonly genericTables = new Map<SerializerContext, GenericTables>();

  constructor({ source, others, out }: CompileJob, codecs: readonly NamedCodec[]) {
    const add = (value: unknown, { path }: UserModule, steps: string): void => {
      if (!this.imports.has(value)) this.imports.set(value, { specifier: specifierOf(path, out), steps });
      if (typeof value === 'function') this.classes.set(value.prototype, value as Class);
    };
    for (const module of [...others, source])
      for (const [name, value] of Object.entries(module.exports)) add(value, module, memberAccess(name));
    for (const [name, codec] of codecs) {
      for (const [place, value] of codec.userValues())
        add(value, source, `${memberAccess(name)}.userValue(${JSON.stringify(place)})`);
    }
  }

  findUserValue(value: object): Import | undefined {
    return this.imports.get(value);
  }

  classWithPrototype(prototype: object): Class | undefined {
    return this.classes.get(prototype);
  }

  substitute(value: object): unknown {
    const { settings } = this.current.context as ConfigContext;
    if (value instanceof DescribedCodec) return value.precompiled();
    if (value instanceof DescribedSerializer)
      return constructed(
        CoderSerializer,
        deferred(() => value.context.coderFor(value.type)),
      );
    const fixedDefault = fixedZodDefault(value);
    if (fixedDefault) return fixedDefault;
    const origin = originOf(value);
    if (origin?.kind === 'call' && origin.callee === createGenericCoder) {
      const [type, context] = origin.parameters as [ResolvedType, SerializerContext];
      if (context.generatesCode === false) return undefined;
      if (!this.genericTables.has(context))
        this.genericTables.set(context, new GenericTables(context, settings));
      return this.genericTables.get(context)!.coderFor(type);
    }
    // A serializer that was registered by its class was made by drey, so no module exports it.
    const sources: unknown[] = [
      ...settings.typeSerializers.values(),
      ...settings.defaultSerializers.values(),
    ];
    const isMadeByDrey =
      !origin &&
      sources.includes(value.constructor) &&
      !sources.includes(value) &&
      value !== value.constructor.prototype &&
      this.current.context.classes.registered.some(([, serializer]) => serializer === value);
    return isMadeByDrey ? constructed(value.constructor as new () => TypeSerializer<unknown>) : undefined;
  }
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
