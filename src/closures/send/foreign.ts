import type { LibraryAddress, ModuleAddress, Reference } from '../graph.js';
import type { Callable } from '../values.js';
import { requireEntryIndexed, requireExportersIndexed, referenceTo, searchExports } from './export-index.js';

export type ForeignOrigin = { readonly kind: 'node' | 'drey' } | LibraryAddress;

/** Finds where Node, drey or a library exports a function that it made. */
export function findExport(target: Callable, origin: ForeignOrigin): Reference | undefined {
  const couldHave = (module: ModuleAddress): boolean => {
    if (origin.kind === 'library') return module.kind === 'library' && module.directory === origin.directory;
    return origin.kind === 'drey'
      ? module.kind === 'drey'
      : module.kind === 'global' || module.kind === 'builtin';
  };
  if (origin.kind === 'library') requireEntryIndexed(origin.name);
  const known = referenceTo(target);
  // A library's function that was found among the globals has been put there by the program.
  const isPatch = origin.kind === 'library' && known?.module.kind === 'global';
  const reference = (isPatch ? undefined : known) ?? searchExports(target, couldHave);
  if (reference === undefined && origin.kind === 'library') requireExportersIndexed(origin);
  return reference;
}

export function authorName(origin: ForeignOrigin): string {
  if (origin.kind === 'library') return `the package ${origin.name}`;
  return origin.kind === 'drey' ? 'drey' : 'Node';
}
