/** The build puts the package's version in its place. */
declare const DREY_VERSION: string;

export const RUNTIME_VERSION: string = DREY_VERSION;

/** Generated code relies on the runtime's internals, which may change with any release. */
export function requireVersion(compiledBy: string): void {
  if (compiledBy === RUNTIME_VERSION) return;
  throw new Error(
    `These codecs were compiled by drey ${compiledBy}, but drey ${RUNTIME_VERSION} is installed. Run drey compile again.`,
  );
}
