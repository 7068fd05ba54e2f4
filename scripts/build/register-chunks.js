import { RUNTIME_CHUNK } from './runtime-chunk.js';

/** The module that keeps the list. Every chunk loads it, so it lies in the chunk that loads no other. */
export const CHUNK_LIST = /[\\/]closures[\\/]chunks\.ts$/;

/** The names that a top-level statement binds for good. A `let` is state, which each thread keeps for itself. */
function constantsOf(statement) {
  if (statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration') {
    return [statement.id.name];
  }
  if (statement.type !== 'VariableDeclaration' || statement.kind === 'let') return [];
  return statement.declarations.flatMap(({ id, init }) =>
    id.type === 'Identifier' && init?.callee?.name !== 'require' ? [id.name] : [],
  );
}

/**
 * The bundler plugin that lets every top-level class, function and constant of drey travel to a worker by name,
 * exported or not: each chunk ends by listing them.
 */
export const registerChunks = {
  name: 'register-chunks',
  renderChunk(code, { fileName }, _options, { chunks }) {
    const list = Object.values(chunks).find(({ name }) => name === RUNTIME_CHUNK);
    const names = this.parse(code).body.flatMap(constantsOf);
    if (names.length === 0) return null;
    const url = "require('node:url').pathToFileURL(__filename).href";
    const chunk = `{ get url() { return ${url}; }, bindings: () => ({ ${names.join(', ')} }) }`;
    const holder = fileName === list.fileName ? 'module.exports' : `require('./${list.fileName}')`;
    return `${code}\n${holder}.loadedChunks().push(${chunk});\n`;
  },
};
