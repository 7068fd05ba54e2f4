let copies = 0;

/**
 * Compiles a fresh copy of a function, which must use nothing but its parameters and globals.
 *
 * V8 shares what it learns about a call site among all closures made from one piece of source. With a copy for each
 * operator, every call site sees one target, and the optimiser inlines a whole chain into one loop.
 */
export function monomorphic<Factory extends (...parameters: never[]) => unknown>(factory: Factory): Factory {
  // The name shows in stacks and profiles, and its number keeps V8's compilation cache from handing back an earlier copy.
  return new Function(
    `'use strict'; return ${factory.toString()} \n//# sourceURL=drey:${factory.name}-${copies++}`,
  )() as Factory;
}
