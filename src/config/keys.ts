import { ConfigurationError } from './configuration-error.js';
import { type OptionKey, OPTIONS } from './options.js';

export const PARAMETERS_KEY = 'pipeline.global-job-parameters';

const FORMER_KEYS = new Map<string, OptionKey>([
  ['restart-strategy', 'restart-strategy.type'],
  ['task.cancellation-interval', 'task.cancellation.interval'],
  ['state.checkpoints.dir', 'execution.checkpointing.dir'],
  ['state.savepoints.dir', 'execution.checkpointing.savepoint-dir'],
  ['execution.savepoint.path', 'execution.state-recovery.path'],
  ['execution.savepoint.ignore-unclaimed-state', 'execution.state-recovery.ignore-unclaimed-state'],
]);

const METHODS_FOR_CLASS_KEYS = new Map([
  ['pipeline.default-kryo-serializers', 'addDefaultKryoSerializer'],
  ['pipeline.registered-kryo-types', 'registerKryoType'],
  ['pipeline.registered-pojo-types', 'registerPojoType'],
  ['pipeline.serialization-config', 'registerTypeWithKryoSerializer, registerKryoType or registerPojoType'],
]);

/** Keys in these sections describe the job itself, so one that drey does not know cannot be left to a cluster. */
const JOB_SECTIONS = /^(pipeline|parallelism|restart-strategy|drey)\./;

/** The options in those sections that Flink 2.2 has and drey leaves to it. */
const FLINK_JOB_KEYS =
  /^pipeline\.(auto-generate-uids|auto-watermark-interval|cached-files|classpaths|force-kryo-avro|jars|jobvertex-parallelism-overrides|operator-chaining|vertex-description-mode|vertex-name-include-index-prefix|watermark-alignment)(\.|$)/;

const FLINK_SECTIONS = new Set(
  (
    'akka blob classloader cleanup-strategy client cluster env execution external-resource fs heartbeat ' +
    'high-availability historyserver io jobmanager jobstore kubernetes metrics pekko pipeline queryable-state ' +
    'resourcemanager rest s3 security slot slotmanager slow-task-detector state table task taskmanager traces web yarn'
  ).split(' '),
);

/** Whether a key that is no option of drey's is Flink's, and not the user's own. */
export function isFlinkKey(key: string): boolean {
  return key.includes('.') && FLINK_SECTIONS.has(key.split('.', 1)[0]);
}

// With a looser limit, Flink's other keys would be reported as misspellings.
const CHARACTERS_PER_MISTAKE = 8;
const MAX_MISTAKES = 3;

/**
 * The option that `key` sets, or undefined for a key that is a cluster's or the user's own.
 * Throws for a key that was surely meant to change the job, and would not.
 */
export function optionFor(key: string): OptionKey | undefined {
  if (Object.hasOwn(OPTIONS, key)) return key as OptionKey;
  if (FORMER_KEYS.has(key)) return FORMER_KEYS.get(key);

  const method = METHODS_FOR_CLASS_KEYS.get(key.split('.', 2).join('.'));
  if (method !== undefined) {
    throw new ConfigurationError(
      `${key}: this key names Java classes. Call ${method} on the ExecutionConfig.`,
    );
  }
  if (FLINK_JOB_KEYS.test(key)) return undefined;
  const intended = intendedKey(key);
  if (intended !== undefined) throw new ConfigurationError(`${key}: unknown key. Did you mean ${intended}?`);
  if (JOB_SECTIONS.test(key)) {
    throw new ConfigurationError(
      `${key}: drey has no such option. Remove it; docs/configuration.md lists the keys.`,
    );
  }
  return undefined;
}

function intendedKey(key: string): string | undefined {
  const simplify = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');
  const known = [...Object.keys(OPTIONS), PARAMETERS_KEY, ...FORMER_KEYS.keys()];
  const [nearest] = known
    .map((candidate) => ({ candidate, distance: editDistance(simplify(key), simplify(candidate)) }))
    .sort((a, b) => a.distance - b.distance);
  if (nearest.distance <= Math.min(key.length / CHARACTERS_PER_MISTAKE, MAX_MISTAKES))
    return nearest.candidate;
  if (key === 'parallelism') return 'parallelism.default';
  // A key that lacks its section, or goes on where ours ends.
  const resembles = (candidate: string): boolean =>
    (key.includes('-') && candidate.endsWith(`.${key}`)) ||
    (key.startsWith(candidate) && /^[a-z]+$/.test(key.slice(candidate.length)));
  return known.find(resembles);
}

/** How many insertions, deletions, replacements and swaps of neighbours turn one text into the other. */
function editDistance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= from.length; i++) {
    rows[i] = [i];
    for (let j = 1; j <= to.length; j++) {
      const replaced = rows[i - 1][j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1);
      const isSwap = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const swapped = isSwap ? rows[i - 2][j - 2] + 1 : Infinity;
      rows[i][j] = Math.min(rows[i - 1][j] + 1, rows[i][j - 1] + 1, replaced, swapped);
    }
  }
  return rows[from.length][to.length];
}
