// Which operator takes over which stored state, where operators have no uid of their own.
import type { Entries } from '../checkpoints/checkpoint.js';
import { downstreamOf, type OperatorNode } from '../job/graph.js';
import type { Job } from '../job/job.js';
import { selectorsOf } from '../job/program.js';
import { digest } from '../support/digest.js';

/** By uid: a digest of what a twin captures, empty where that is not known; and then the operator's own marks. */
export type Marks = Entries<readonly string[]>;

type Marked = Marks[number];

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
    // What feeds them all says nothing about which is which.
    const own = graph.operators.filter((other) => {
      const reached = downstreamOf(graph, other);
      return reached.has(node) && !twins.every((twin) => reached.has(twin));
    });
    return digest(own.flatMap(({ id }) => roots[id].flatMap(textsOf)));
  };
  return graph.operators.flatMap((node) =>
    node.marks ? [[node.uid, [capturesOf(node), ...node.marks]] as const] : [],
  );
}

/**
 * Today's uid for the state that was stored under one; undefined if it could be any of several. Operators go by the
 * first mark that only one of them had and has. The last takes what is left, and twins go by what they capture.
 */
export function matchStoredUid(uid: string, storedMarks: Marks, todaysMarks: Marks): string | undefined {
  let [stored, todays] = [storedMarks, todaysMarks].map((marks) =>
    marks.filter(([other]) => withoutPlace(other) === withoutPlace(uid)),
  );
  const own = stored.find(([other]) => other === uid);
  if (own === undefined || !todays.some(([other]) => other === uid)) return uid;
  const alike = (operators: Marks, [, marks]: Marked, level: number): Marked[] =>
    operators.filter(([, others]) => others[level] === marks[level]);
  for (let level = 1; level < own[1].length; level++) {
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
    : twinOf(own, alike(stored, own, 1), alike(todays, own, 1));
}

/** Twins keep their order where nothing is known to tell them apart. */
function twinOf(own: Marked, stored: Marked[], todays: Marked[]): string | undefined {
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
    `Give each its stored uid, which was its place among them, as "${uid}" is.`
  );
}

function withoutPlace(uid: string): string {
  return uid.replace(/-\d+-of-/, '-of-');
}
