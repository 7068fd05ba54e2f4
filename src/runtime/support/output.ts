/** Resolves when standard output can take more. Jest's stand-in for `write` never calls back, and always returns true. */
export function writeOutput(chunk: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    if (process.stdout.write(chunk, () => resolve())) resolve();
  });
}
