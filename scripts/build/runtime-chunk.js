import { minifySync } from 'rolldown/utils';

export const RUNTIME_CHUNK = 'codec-runtime';

const GETTER = /^Object\.defineProperty\(exports, ("[^"]+"), \{\n.*\n.*\n\s*return ([\w$]+);\n.*\n\}\);\n?/gm;
const IMPORT = /^const require_codec_runtime = (require\(.*\));$/m;
const USE = /\brequire_codec_runtime\.([\w$]+)/g;

/** Names are shortened only inside functions, and lines are kept, so that stack traces stay readable. */
const SHORTER_TO_PARSE = {
  compress: false,
  mangle: { toplevel: false, keepNames: true },
  codegen: { removeWhitespace: false },
};

/**
 * The bundler plugin for the chunk of `drey/compiled`. It makes the chunk quick to load, and lets other chunks hold its
 * exports as constants. The bundler's own form is a getter for each, which V8 does not fold in the formats' hot paths.
 */
export const runtimeChunk = {
  name: 'runtime-chunk',
  renderChunk(code, { name }) {
    if (name === RUNTIME_CHUNK) return withPlainExports(code);
    // Node's scan for the names of a CommonJS file would follow `module.exports = require(…)` into the chunk.
    if (name === 'compiled') return `const runtime = ${IMPORT.exec(code)[1]};\nmodule.exports = runtime;`;
    return withConstants(code);
  },
};

function withPlainExports(code) {
  const exported = Array.from(code.matchAll(GETTER), ([, key, name]) => `${key}: ${name}`);
  const plain = `${code.replace(GETTER, '')}\nmodule.exports = { ${exported.join(', ')} };`;
  return minifySync('runtime.js', plain, SHORTER_TO_PARSE).code;
}

function withConstants(code) {
  const names = new Set(Array.from(code.matchAll(USE), ([, name]) => `${name}: runtime$${name}`));
  if (names.size === 0) return null;
  return code
    .replace(USE, (_use, name) => `runtime$${name}`)
    .replace(IMPORT, (_import, call) => `const { ${[...names].join(', ')} } = ${call};`);
}
