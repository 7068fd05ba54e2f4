// Finds settings that would be lost, because libraries and recreated values start with their defaults on workers.
import { parse } from 'node:path';
import { ClosureError } from '../closure-error.js';
import type { Graph, LibraryAddress, LibraryState } from '../graph.js';
import { readSettings } from '../library-state.js';
import { isObject, sourceOf } from '../values.js';
import { exportsNamed, exportsOfLibrary } from './export-index.js';
import { readFunction } from './function-syntax.js';
import { libraryAddressOf, packageNameOf } from './packages.js';
import type { Packing } from './packing.js';
import { type UserScript, userScripts } from './scripts.js';
import { SETTING, type Statement, statementsOf } from './statements.js';
import type { Usage } from './usage.js';

interface Setting {
  /** A package, or a variable whose value is made again. */
  readonly owner: string;
  readonly statement: Statement;
  readonly script: UserScript;
  /** The package's module that it is given, as in `dayjs.extend(utc)`. */
  readonly plugIn: string | undefined;
}

/** A name under which one of the program's modules imports a library, and may pass it on. */
interface ReExport {
  readonly name: string;
  readonly owner: string;
  readonly url: string;
}

/** Unlike `add` and `set`, these are called on a library for their effect alone. */
const ONLY_SETTING = /^(extend|locale|mixin|plugin|register\w*|setDefault\w*|use)$/;

/**
 * Refuses a job that uses something which the program's source sets up only on this thread. Returns what the libraries
 * hold now, for workers to find the settings that the source does not show.
 */
export function checkSettings(graph: Graph, job: Usage, setUp: Usage, packing: Packing): LibraryState[] {
  const setByJob = refuseLostSettings(job, setUp, packing);
  const modules = new Map<string, LibraryAddress>();
  for (const { form } of graph.layouts) {
    const module = form.kind === 'reference' ? form.reference.module : undefined;
    if (module?.kind === 'library') modules.set(`${module.directory}/${module.file}`, module);
  }
  return [...modules.values()].flatMap((module) => {
    const exports = exportsOfLibrary(module);
    const hasSetUp = setUp.packages.has(module.name);
    // An operator that configures the library itself does so after the workers have compared.
    if (!isObject(exports) || (setByJob.has(module.name) && !hasSetUp)) return [];
    return { module, settings: readSettings(exports, hasSetUp) };
  });
}

/** Returns the packages and variables that the job's own functions set up. */
function refuseLostSettings(job: Usage, setUp: Usage, packing: Packing): Set<string> {
  const definitions = Array.from(packing.remakes.byValue.values(), ({ definition }) => definition);
  const variables = new Set(definitions.map(({ name }) => name));
  const owners = [...job.packages, ...variables];
  if (owners.length === 0) return new Set();
  const closures = [...packing.closures.values()];
  const scripts = [...new Set([...closures.map(({ script }) => script), ...userScripts(packing.inspector)])];
  const relevant = scripts.filter(({ text }) => owners.some((owner) => text.includes(owner)));
  const passedOn = relevant.flatMap((script) => reExportsOf(script, job.packages));
  const namesOne = ({ text }: UserScript): boolean => passedOn.some(({ name }) => text.includes(`${name}.`));
  const isUnrelatedVariable = ({ script, statement: { creation } }: Setting): boolean =>
    creation !== undefined &&
    !definitions.some(
      ({ location, expression }) =>
        location.script === script && creation.start <= expression.start && expression.end <= creation.end,
    );
  const settings = [...new Set([...relevant, ...scripts.filter(namesOne)])]
    .flatMap((script) => settingsIn(script, job.packages, variables, passedOn))
    .filter((setting) => !isUnrelatedVariable(setting));
  const travels = ({ script, statement }: Setting): boolean =>
    closures.some(
      (closure) =>
        closure.script === script &&
        closure.offset <= statement.offset &&
        statement.offset < closure.offset + closure.source.length,
    );
  const travelling = settings.filter(travels);
  const repeats = (first: Setting, second: Setting): boolean =>
    first.owner === second.owner &&
    first.statement.kind === second.statement.kind &&
    // Which names Object.assign sets is not known.
    [first.statement.chain.at(-1), '[…]'].includes(second.statement.chain.at(-1)) &&
    (first.plugIn ?? second.plugIn) === (second.plugIn ?? first.plugIn);
  // A set-up function may reach a variable's value under another name, such as `logger.value`.
  const isRepeated = (setting: Setting): boolean =>
    travelling.some((other) => repeats(other, setting)) ||
    (variables.has(setting.owner) && setUp.words.has(setting.statement.chain.at(-1)!));

  for (const setting of settings) {
    const { owner, statement, script } = setting;
    const isForEffect =
      statement.isForEffect ||
      (statement.isArrowBody &&
        job.packages.has(owner) &&
        ONLY_SETTING.test(statement.chain.slice(1).at(-1) ?? ''));
    if (!isForEffect || isRepeated(setting) || !changesState(setting)) continue;
    const action = `${statement.kind === 'call' ? 'calls' : 'assigns to'} ${statement.chain.findLast((step) => step !== '[…]')}`;
    throw lostSetting(owner, script.placeOf(statement.offset), action);
  }
  for (const script of relevant) {
    // A plug-in or a locale, such as dayjs/locale/de.
    for (const [specifier, offset] of statementsOf(script).bareImports) {
      const owner = packageOf(specifier);
      if (owner === undefined || owner === specifier || !job.packages.has(owner)) continue;
      if (!job.specifiers.has(specifier))
        throw lostSetting(owner, script.placeOf(offset), `imports ${specifier}`);
    }
  }
  const configuring = travelling.filter(
    ({ statement: { kind, chain } }) => kind === 'assignment' || SETTING.test(chain.at(-1)!),
  );
  return new Set(configuring.map(({ owner }) => owner));
}

function lostSetting(owner: string, place: string, action: string): ClosureError {
  return new ClosureError(
    owner,
    `The job uses ${owner}, which the program sets up at ${place}, where it ${action}. Workers start without that. ` +
      'Do the same in a function given to env.addWorkerSetup().',
  );
}

/** Vitest resolves a specifier to a path. */
function packageOf(specifier: string): string | undefined {
  return packageNameOf(specifier) ?? libraryAddressOf(specifier, true)?.name;
}

function reExportsOf(script: UserScript, packages: ReadonlySet<string>): ReExport[] {
  return (
    [...statementsOf(script).imports]
      // Vitest numbers each module's imports.
      .filter(([name, specifier]) => packages.has(specifier) && !name.startsWith('__'))
      .map(([name, owner]) => ({ name, owner, url: script.shipped.url }))
  );
}

function settingsIn(
  script: UserScript,
  packages: ReadonlySet<string>,
  variables: ReadonlySet<string>,
  passedOn: readonly ReExport[],
): Setting[] {
  const { statements, imports } = statementsOf(script);
  const ownerIn = ([start, ...path]: readonly string[]): string | undefined => {
    const specifier = imports.get(start) ?? '';
    const isMeant = ({ name, url }: ReExport): boolean =>
      (name === start || name === path[0]) && specifier !== '' && url.includes(`/${parse(specifier).name}`);
    const name = packageOf(specifier) ?? passedOn.find(isMeant)?.owner;
    if (name !== undefined) return packages.has(name) ? name : undefined;
    const names = start === 'exports' ? [path[0]] : imports.has(start) ? [start, path[0]] : [start];
    return names.find((each) => variables.has(each));
  };
  return statements.flatMap((statement) => {
    const { chain, subject, kind } = statement;
    // A plug-in takes what it extends: addFormats(ajv).
    const isPlugIn = imports.has(chain[0]) && packageOf(imports.get(chain[0])!) !== 'drey';
    const owner = ownerIn(chain) ?? (isPlugIn ? ownerIn(subject) : undefined);
    const isDefinition = kind === 'assignment' && chain.at(-1) === owner;
    // A module that pbjs generates keeps its own schema in `roots`, and reaches built-ins through `global`.
    const isSchema = owner === 'protobufjs' && (chain.includes('roots') || chain.includes('global'));
    const given = imports.get(subject[0]) ?? '';
    const plugIn = packageOf(given) && given.replace(/\.[cm]?js$/, '');
    return owner === undefined || isDefinition || isSchema ? [] : [{ owner, statement, script, plugIn }];
  });
}

function changesState({ owner, statement, script }: Setting): boolean {
  const { chain, subject, kind, hasTarget } = statement;
  if (kind === 'assignment') return true;
  const name = chain.at(-1) === 'default' ? chain[0].replace(/^import_/, '') : chain.at(-1)!;
  // As in _.set(object, path, value), which changes only what it is given.
  const isGivenData = hasTarget && !statementsOf(script).imports.has(subject[0]);
  if (isGivenData && /^(set|extend|update)(With)?$/.test(name)) return false;
  return (
    SETTING.test(name) ||
    exportsNamed(owner, name).some((callee) =>
      [...readFunction(sourceOf(callee)).freeVariables].some(
        ([variable, { assignments }]) => assignments.length > 0 || writesInto(variable, sourceOf(callee)),
      ),
    )
  );
}

function writesInto(variable: string, source: string): boolean {
  const name = variable.replaceAll('$', '\\$');
  return new RegExp(`(?<![\\w$.])${name}(\\.\\w+|\\[\\w+\\])+\\s*=[^=]|Object\\.assign\\(${name}\\b`).test(
    source,
  );
}
