import type * as Acorn from 'acorn';
import type * as AcornWalk from 'acorn-walk';
import type * as EslintScope from 'eslint-scope';
import type * as EsTree from 'estree';
import { lazyLibrary } from '../../../serializers/core/index.js';

const acorn = lazyLibrary<typeof Acorn>('acorn');
const eslintScope = lazyLibrary<typeof EslintScope>('eslint-scope');
export const acornWalk = lazyLibrary<typeof AcornWalk>('acorn-walk');

/** Parses code that has been cut out of its surroundings, and so may use what only they would allow. */
export function parseFragment(text: string): Acorn.Program {
  return acorn().parse(text, {
    ecmaVersion: 'latest',
    ranges: true,
    allowImportExportEverywhere: true,
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
    allowSuperOutsideMethod: true,
    checkPrivateFields: false,
  });
}

/** A whole script. Syntax that is newer than the parser makes it look empty. */
export function parseScript(text: string): Acorn.Program {
  try {
    return parseFragment(text);
  } catch {
    return parseFragment('');
  }
}

export function analyzeScopes(program: Acorn.Program, isModule = false): EslintScope.ScopeManager {
  return eslintScope().analyze(program as unknown as EsTree.Program, {
    ecmaVersion: 2025,
    sourceType: isModule ? 'module' : 'commonjs',
    fallback: 'iteration',
  });
}
