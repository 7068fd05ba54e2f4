import { types } from 'node:util';
import {
  type Callable,
  chainOf,
  classOwning,
  hasClassSyntax,
  isFunction,
  isNative,
  ownValue,
  sourceOf,
} from '../values.js';
import { CREATE_ON_WORKER, Refusal } from './description.js';
import { exportedOwnerOf, referenceTo } from './export-index.js';
import { findExport, type ForeignOrigin, authorName } from './foreign.js';
import type { Inspector } from './inspector.js';
import { originOf } from './scripts.js';

/** What an object's prototypes say about shipping it. */
export interface Lineage {
  /** Where the nearest drey or library class that it inherits from was made, if there is one. */
  readonly foreignBase: ForeignOrigin | undefined;
  readonly mayHavePrivateMembers: boolean;
}

/** Node's classes whose instances are nothing but data. All of its others stand for something live. */
const DATA_CLASSES =
  /^(Object|Array|(Weak)?(Map|Set)|Date|RegExp|\w*Error|\w+Array|DataView|Buffer|Number|String|Boolean|BigInt|Symbol|EventEmitter)$/;

const PRIVATE_MEMBER = /\.#[\w$]|[{};\n]\s*#[\w$]+\s*[;=(\n}]/;

/** Refuses a prototype whose instances cannot be made again from their fields. */
export function readLineage(prototype: object | null, inspector: Inspector): Lineage {
  let foreignBase: ForeignOrigin | undefined;
  let mayHavePrivateMembers = false;
  const chain = chainOf(prototype);
  const owners = chain.flatMap((link) => classOwning(link) ?? exportedOwnerOf(link) ?? []);
  const className = owners.at(0)?.name ?? 'Object';
  if (chain.some(isNativeIterator))
    throw new Refusal('it is a running generator or iterator', ITERATOR_REMEDY);

  for (const owner of owners) {
    const origin = foreignOriginOf(owner, inspector);
    const hasPrivateMembers = hasClassSyntax(owner) && PRIVATE_MEMBER.test(sourceOf(owner));
    if (origin === undefined) {
      mayHavePrivateMembers ||= hasPrivateMembers;
    } else if (origin.kind === 'node') {
      if (!DATA_CLASSES.test(owner.name)) throw liveObject(className, chain);
    } else if (hasPrivateMembers) {
      throw new Refusal(`its class ${owner.name}, from ${authorName(origin)}, keeps #private state`);
    } else if (foreignBase === undefined) {
      if (findExport(owner, origin) === undefined) {
        throw new Refusal(`it is an instance of ${owner.name}, which ${authorName(origin)} does not export`);
      }
      foreignBase = origin;
    }
  }
  return { foreignBase, mayHavePrivateMembers };
}

const ITERATOR_REMEDY = 'Capture its values in an array, or capture the function that starts it.';

function isNativeIterator(prototype: object): boolean {
  const next = types.isProxy(prototype) ? undefined : ownValue(prototype, 'next');
  return isFunction(next) && isNative(next);
}

function liveObject(className: string, chain: object[]): Refusal {
  if (chain.includes(Promise.prototype)) {
    return new Refusal('it is a Promise', 'Await it first and capture the result, or create it in open().');
  }
  const tag = String(ownValue(chain[0], Symbol.toStringTag));
  if (tag.startsWith('Intl.')) return new Refusal(`it is an ${tag} whose options cannot be read back`);
  return new Refusal(`it is a live ${className}`, CREATE_ON_WORKER, true);
}

/** Who wrote a class, unless the user did. */
function foreignOriginOf(owner: Callable, inspector: Inspector): ForeignOrigin | undefined {
  const module = referenceTo(owner)?.module;
  if (module !== undefined) {
    return module.kind === 'library' ? module : { kind: module.kind === 'drey' ? 'drey' : 'node' };
  }
  const internals = inspector.internalsOf(owner);
  const origin =
    internals.kind === 'source' ? originOf(internals.scriptId, inspector) : ({ kind: 'node' } as const);
  return origin.kind === 'user' ? undefined : origin;
}
