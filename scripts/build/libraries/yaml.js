// yaml's files for Node require built-ins, which fails in esbuild's ES modules. So these are its portable ones.
export { parse } from 'yaml';
