import { createRequire } from 'node:module';

/** Loads a heavy dependency on first use, so that importing drey stays quick. */
export function lazyLibrary<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(import.meta.url)(name) as Library);
}
