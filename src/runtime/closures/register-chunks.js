/** The names that a top-level statement binds for good. A `let` is state, which each thread keeps for itself. */
function constantsOf(statement) {
  if (statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration') {
    return [statement.id.name];
  }
  if (statement.type !== 'VariableDeclaration' || statement.kind === 'let') return [];
  return statement.declarations.flatMap(({ id }) => (id.type === 'Identifier' ? [id.name] : []));
}

/**
 * The bundler plugin that lets every top-level class, function and constant of drey travel to a worker by name,
 * exported or not: each chunk ends by listing them for chunks.ts.
 */
export const registerChunks = {
  name: 'register-chunks',
  renderChunk(code) {
    const names = this.parse(code).body.flatMap(constantsOf);
    if (names.length === 0) return null;
    const chunk = `{ url: import.meta.url, bindings: () => ({ ${names.join(', ')} }) }`;
    return `${code}\n(globalThis[Symbol.for('drey.chunks')] ??= []).push(${chunk});\n`;
  },
};
