export { compileCodecs, CompileError } from './compile-codecs.js';
export { loadedUserModules } from './user-modules.js';
