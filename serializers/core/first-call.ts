import type { Coder, CoderBuilders } from './coder.js';

/** A coder whose methods replace themselves with the built ones. */
export function coderOnFirstCall(build: CoderBuilders): Coder {
  const coder: Coder = {
    write: (value, output) => (coder.write = build.write())(value, output),
    read: (input, reuse) => (coder.read = build.read())(input, reuse),
    copy: (value, depth) => (coder.copy = build.copy())(value, depth),
  };
  return coder;
}

export function functionOnFirstCall<Target extends (first: never, second: never, third: never) => unknown>(
  build: () => Target,
): Target {
  let built: Target | undefined;
  return ((first, second, third) => (built ??= build())(first, second, third)) as Target;
}
