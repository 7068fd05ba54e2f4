// Loader hooks that make one file an ES module, whatever its package says. The command line registers them.
import type { InitializeHook, ResolveHook } from 'node:module';

let moduleUrl: string;

export const initialize: InitializeHook<string> = (url) => {
  moduleUrl = url;
};

export const resolve: ResolveHook = (specifier, context, next) =>
  specifier === moduleUrl
    ? { url: moduleUrl, format: 'module', shortCircuit: true }
    : next(specifier, context);
