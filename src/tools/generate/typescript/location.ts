import { relative } from 'node:path';
import type { ts } from 'ts-morph';
import { SchemaFileError } from '../module.js';

/** An error whose message starts with the node's file and line. */
export function errorAt(node: ts.Node, message: string, position = node.getStart()): SchemaFileError {
  const file = node.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(position);
  return new SchemaFileError(`${relative('', file.fileName)}:${line + 1}: ${message}`);
}
