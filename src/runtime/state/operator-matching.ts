// Matches stored state with the operators of a changed job, where the user gave them no uids.
import type { Entries } from '../checkpoints/checkpoint.js';
import { downstreamOf, type OperatorNode } from '../job/graph.js';
import type { Job } from '../job/job.js';
import { selectorsOf } from '../job/program.js';
import { digest } from '../support/digest.js';

/**
 * By uid: a digest of the operator's captured values, which is empty if it is not needed or not known, and then the
 * operator's marks.
 */
export type Marks = Entries<readonly string[]>;

type Marked = Marks[number];

/** Raised by each release of drey that changes the fields of its own objects, which some stored digests cover. */
export const INTERNALS_VERSION = 1;
/** The marks from here to the version cover only the user's code and names, and so are the same in every release. */
const FIRST_STABLE_MARK = 3;
const VERSION_MARK = 6;

/** `codeParameters` is the text of the job's functions and of the values that they carry, by path. */
export function marksOf(
  { graph, program }: Pick<Job, 'graph' | 'program'>,
  codeParameters: Entries = [],
): Marks {
  // Key selectors are numbered through the whole job.
  let selectors = 0;
  const roots = graph.operators.map(({ id, name }) => [
    name,
    ...selectorsOf(program.operators[id]).map(() => (++selectors === 1 ? 'keyBy' : `keyBy #${selectors}`)),
  ]);
  const textsOf = (root: string): string[] =>
    codeParameters.flatMap(([path, text]) =>
      `${path} → `.startsWith(`${root} → `) ? [path.slice(root.length), text] : [],
    );
  const capturesOf = (node: OperatorNode): string => {
    const twins = graph.operators.filter(({ marks }) => marks?.[0] === node.marks![0]);
    if (twins.length === 1 || codeParameters.length === 0) return '';
    // An upstream operator that all the candidates share does not tell them apart.
    const own = graph.operators.filter((other) => {
      const reached = downstreamOf(graph, other);
      return reached.has(node) && !twins.every((twin) => reached.has(twin));
    });
    return digest(own.flatMap(({ id }) => roots[id].flatMap(textsOf)));
  };
  return graph.operators.flatMap((node) =>
    node.marks ? [[node.uid, [capturesOf(node), ...node.marks, String(INTERNALS_VERSION)]] as const] : [],
  );
}

/**
 * Returns the uid of the operator that gets the state stored under `uid`, or undefined if that is ambiguous. Operators are
 * matched by the first mark that is unique in both jobs. A single remaining pair matches, and identical operators
 * match by their captured values.
 */
export function matchStoredUid(uid: string, storedMarks: Marks, todaysMarks: Marks): string | undefined {
  return (
    matchByMarks(uid, storedMarks, todaysMarks) ??
    (isOnlyUpgraded(storedMarks, todaysMarks) ? uid : undefined)
  );
}

/** Whether another release of drey stored the marks, and the job's code and order are as they were. */
function isOnlyUpgraded(stored: Marks, todays: Marks): boolean {
  const stableText = (marks: Marks): string =>
    JSON.stringify(marks.map(([uid, each]) => [uid, each.slice(FIRST_STABLE_MARK, VERSION_MARK)]));
  return (
    stored[0][1][VERSION_MARK] !== String(INTERNALS_VERSION) && stableText(stored) === stableText(todays)
  );
}

function matchByMarks(uid: string, storedMarks: Marks, todaysMarks: Marks): string | undefined {
  let [stored, todays] = [storedMarks, todaysMarks].map((marks) =>
    marks.filter(([other]) => withoutPosition(other) === withoutPosition(uid)),
  );
  const own = stored.find(([other]) => other === uid);
  if (own === undefined || !todays.some(([other]) => other === uid)) return uid;
  const alike = (operators: Marks, [, marks]: Marked, level: number): Marked[] =>
    operators.filter(([, others]) => others[level] === marks[level]);
  for (let level = 1; level < VERSION_MARK; level++) {
    for (const each of stored) {
      const matches = alike(todays, each, level);
      if (matches.length !== 1 || alike(stored, each, level).length !== 1) continue;
      if (each === own) return matches[0][0];
      [stored, todays] = [
        stored.filter((other) => other !== each),
        todays.filter((other) => other !== matches[0]),
      ];
    }
  }
  return stored.length === 1 && todays.length === 1
    ? todays[0][0]
    : matchByCapturedValues(own, alike(stored, own, 1), alike(todays, own, 1));
}

/** Identical operators are matched by their order if their captured values are not known. */
function matchByCapturedValues(own: Marked, stored: Marked[], todays: Marked[]): string | undefined {
  const captures = ([, marks]: Marked): string => marks[0];
  if (stored.length !== todays.length) return undefined;
  if ([...stored, ...todays].every(captures)) {
    for (const twins of [stored, todays]) twins.sort((a, b) => captures(a).localeCompare(captures(b)));
    if (stored.some((twin, index) => captures(twin) !== captures(todays[index]))) return undefined;
  }
  return todays[stored.indexOf(own)][0];
}

export function ambiguousStateMessage(uid: string): string {
  return (
    'The job has changed, and several of its operators without a uid could be the one that stored this state. ' +
    `Give each its stored uid, such as "${uid}". The first number in it is the operator's position in the earlier job.`
  );
}

function withoutPosition(uid: string): string {
  return uid.replace(/-\d+-of-/, '-of-');
}
