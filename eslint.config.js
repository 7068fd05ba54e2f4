import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { layersRule } from './scripts/layers-rule.js';

export default [
  { ignores: ['dist', 'esm', 'api-docs', '.cache', '.bench'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['{serializers,src,bench,scripts}/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['{serializers,src}/**/*.ts'],
    plugins: { drey: { rules: { layers: layersRule } } },
    rules: { 'drey/layers': 'error' },
  },
  // These pick single files, as a folder's index also names the generators of code.
  { files: ['{serializers,src/types}/compiled/index.ts'], rules: { 'drey/layers': 'off' } },
];
