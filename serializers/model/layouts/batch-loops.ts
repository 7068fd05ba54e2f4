// The loops of `encodeAll` and `decodeAll`. A small type's layout is inlined in them, so a value costs no call. Each
// iteration stores the position, because V8 optimises a loop while it first runs, and would deoptimise at any code
// after the loop.
import {
  checkBatchValues,
  type Coder,
  type GeneratedMethods,
  HEAP_BYTES,
  js,
  NOTHING,
  Path,
  readBatchCount,
  readFailure,
  startBatch,
  writeFailure,
} from '../../core/index.js';
import type { SerializerContext } from '../context.js';
import { ReadEmitter } from '../emitters/read-emitter.js';
import { WriteEmitter } from '../emitters/write-emitter.js';
import { readLoop, writeIteration } from './containers.js';
import { inlinedLayoutOf, type Layout } from './layout.js';

/** Each loop puts its own root and index before the steps of an error. */
const PATH = new Path('value');

export function compileWriteAll(coder: Coder, context: SerializerContext): GeneratedMethods['writeAll'] {
  const emit = new WriteEmitter(context);
  const layout = layoutOf(coder);
  const body = js`const count = ${emit.constant(checkBatchValues)}(value);
    ${emit.put('Int32', js`count`)}
    output.position = position;
    let index = 0;
    try {
      for (; index < count; index++) {
        const item = value[index];
        ${writeIteration(layout.minSize, layout.write(js`item`, PATH, emit), PATH, emit)}
        output.position = position;
      }
    } catch (error) { throw ${emit.constant(writeFailure)}(error, 'values', '[' + index + ']'); }`;
  return emit.finish(body, NOTHING);
}

export function compileReadAll(coder: Coder, context: SerializerContext): GeneratedMethods['readAll'] {
  const emit = new ReadEmitter(context);
  const layout = layoutOf(coder);
  const turn = js`${layout.read(js`item`, PATH, emit)} ${emit.storePosition(PATH)} value[index] = item;`;
  const body = js`const count = ${emit.constant(readBatchCount)}(input), value = ${emit.constant(startBatch)}(count);
    position = input.position;
    let index = 0;
    try {
      ${readLoop({ count: js`count`, index: js`index`, minSize: layout.minSize, heapBytes: HEAP_BYTES.slot }, turn, PATH, emit)}
    } catch (error) { throw ${emit.constant(readFailure)}(error, 'values', '[' + index + ']'); }`;
  return emit.finish(body, PATH, NOTHING) as GeneratedMethods['readAll'];
}

function layoutOf(coder: Coder): Layout {
  return (
    inlinedLayoutOf(coder) ?? {
      minSize: 0,
      write: (value, _path, emit) =>
        js`output.position = position; ${emit.method(coder, 'write')}(${value}, output); position = output.position;`,
      read: (target, _path, emit) =>
        js`input.position = position; const ${target} = ${emit.method(coder, 'read')}(input); position = input.position;`,
    }
  );
}
