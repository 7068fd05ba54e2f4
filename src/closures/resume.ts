// Which changes to a job's code and values keep it from resuming.

type Parameters = readonly (readonly [name: string, digest: string])[];

/** The path of a job that reads the environment. Each variable that it reads is below it. */
export const ENVIRONMENT = 'process.env';

/** What the user calls a parameter: the last step of its path, such as `startedAt` or `process.env.RATE`. */
function shortName(name: string): string {
  return name.replace(/^the code or value at (.* → )?/, '');
}

/** The parameters of two runs that must agree. `allowed` is the text of `drey.resume.allowed-changes`. */
export function comparedParameters(
  before: Parameters,
  now: Parameters,
  allowed = '',
): [Parameters, Parameters] {
  const ignored = new Set([ENVIRONMENT, ...allowed.split(/[,;]/).map((name) => name.trim())]);
  // The first release did not record the environment.
  const hasEnvironment = before.some(([name]) => shortName(name) === ENVIRONMENT);
  const counts = ([name]: Parameters[number]): boolean =>
    !ignored.has(shortName(name)) && (hasEnvironment || !shortName(name).startsWith(`${ENVIRONMENT}.`));
  return [before.filter(counts), now.filter(counts)];
}

/** The remedy to add to an error if captured values or environment variables differ. Otherwise it is empty. */
export function howToAllowChanges(before: Parameters, now: Parameters, allowed = ''): string {
  const [old, current] = comparedParameters(before, now, allowed).map((parameters) => new Map(parameters));
  const values = [...old.keys(), ...current.keys()]
    .filter((name) => old.get(name) !== current.get(name))
    .filter((name) => name.includes(' → ') || shortName(name).startsWith(ENVIRONMENT));
  if (values.length === 0) return '';
  const names = [...new Set([allowed, ...values.map(shortName)])].filter(Boolean).join(', ');
  return ` If the change is harmless, as a start time or a run id may be, set drey.resume.allowed-changes to "${names}".`;
}
