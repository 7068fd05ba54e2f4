// A message of many small things asks for far more memory than it takes. It gives a value or an error, never an abort.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';

const PROGRAM = `
  import { Type } from 'class-transformer';
  import { DataOutput, Types } from 'drey/serializers';
  import protobuf from 'protobufjs';
  import 'reflect-metadata';

  const repeated = (unit, count) => Buffer.alloc(unit.length * count, Buffer.from(unit));
  const withCount = (start, count, rest) => {
    const output = new DataOutput();
    output.writeBytes(Uint8Array.from(start));
    output.writeVarUint(count);
    output.writeBytes(rest);
    return output.toBytes();
  };
  const generic = (unit, count) => [Types.GENERIC(), withCount([0xd0, 0], count, repeated(unit, count))];
  const proto = (fields, unit, count) => {
    const { root } = protobuf.parse('syntax = "proto3"; message All { repeated One ones = 1; } message One {' + fields + '}');
    return [Types.PROTOBUF(root.lookupType('All')), withCount([], unit.length * count, repeated(unit, count))];
  };
  class Bag {}
  Type(() => Map)(Bag.prototype, 'items');
  class Bags {}
  Type(() => Bag)(Bags.prototype, 'bags');
  const bytesOf = (value) => [...Types.GENERIC().createSerializer().encode(value)];

  const messages = {
    'generic maps': () => generic(bytesOf(new Map()), 2e6),
    'generic errors': () => generic([0xd4], 2e6),
    'generic byte arrays': () => generic(bytesOf(new Uint8Array()), 2e6),
    'generic sparse arrays': () => generic(bytesOf(new Array(1000)), 2e6),
    'generic numeric keys': () => generic(bytesOf({ 1001: 2 }), 5e4),
    'Protobuf messages': () => proto('bytes a = 1; bytes b = 2; map<int32, int32> c = 3;', [10, 0], 2e6),
    'Protobuf unknown fields': () => proto('', [10, 2, 8, 0], 2e6),
    'Protobuf numeric keys': () => proto('map<int32, int32> c = 1;', [10, 7, 10, 5, 8, 0xe9, 7, 16, 2], 5e4),
    'DTO maps': () => [Types.JSON(Bags), Buffer.from('{"bags":[' + Array(1e6).fill('{"items":{}}') + ']}')],
  };
  for (const [name, make] of Object.entries(messages)) {
    const [type, bytes] = make();
    try {
      type.createSerializer().decode(bytes);
      console.log(name + ': read');
    } catch (error) {
      console.log(name + ': ' + (/half of the heap/.test(error.message) ? 'refused' : error));
    }
  }`;

test('generic, Protobuf and DTO readers keep within the heap', async (t) => {
  const options = ['--max-old-space-size=128', '--input-type=module', '-e', PROGRAM];
  const { stdout } = await promisify(execFile)(process.execPath, options);
  const outcomes = stdout.trim().split('\n');
  t.is(outcomes.length, 9);
  for (const outcome of outcomes) t.regex(outcome, /numeric keys: read$|(?<!keys): refused$/);
});
