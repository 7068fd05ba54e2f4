// Which versions a codec takes from a lock file.
import test from 'ava';
import { Types } from 'drey/serializers';
import { z } from 'zod';

const { INT, INT64, OPTIONAL, POJO, STRING } = Types;

function lockOf(histories) {
  const versionOf = (type) => {
    const codec = type.createCodec();
    return {
      fingerprint: codec.fingerprint,
      snapshot: JSON.parse(Buffer.from(codec.snapshot().subarray(9))),
    };
  };
  const entries = Object.entries(histories).map(([name, types]) => [name, types.map(versionOf)]);
  return { lockVersion: 1, types: Object.fromEntries(entries) };
}

/** Each of these can be migrated to any other that only adds or only drops fields. */
const unnamed = (...names) =>
  Types.from(
    z.object({ id: z.int(), ...Object.fromEntries(names.map((name) => [name, z.string().optional()])) }),
  );
const [A, B, C, D] = [unnamed(), unnamed('b'), unnamed('c'), unnamed('b', 'c')];

function reads(type, history, writer) {
  try {
    return type.createCodec({ history }).decode(writer.createCodec().encode({ id: 7 })).id == 7;
  } catch (error) {
    if (/one in the codec's history/.test(error.message)) return false;
    throw error;
  }
}

test("a type without a name takes the history that has today's version, and no other", (t) => {
  const lock = lockOf({ users: [B, D], orders: [C] });
  t.deepEqual([reads(D, lock, B), reads(B, lock, D), reads(D, lock, C)], [true, true, false]);
  t.false(reads(A, lock, B));
  t.true(reads(A, lock.types.users, B));
});

test('it does not take the history of a type that once looked like it', (t) => {
  const lock = lockOf({ users: [A], orders: [A, B] });
  t.deepEqual([reads(A, lock, B), reads(B, lock, A)], [false, true]);
});

test('a second export of one type hides nothing, and two types that have become the same share only that', (t) => {
  t.true(reads(D, lockOf({ schema: [D], codec: [B, D] }), B));
  const lock = lockOf({ users: [A, B, D], orders: [A, C, D] });
  t.deepEqual([reads(D, lock, A), reads(D, lock, B), reads(D, lock, C)], [true, false, false]);
});

test('a type with a name is found before its version is recorded, also by a former name', (t) => {
  const user = POJO('User', { id: INT });
  const lock = lockOf({ users: [A, user], orders: [C] });
  const today = Types.from(z.object({ id: z.int(), b: z.string().optional() }), { name: 'User' });
  t.deepEqual([reads(today, lock, user), reads(today, lock, A), reads(today, lock, C)], [true, true, false]);
  const renamed = POJO('Account', { id: INT64, note: OPTIONAL(STRING) }, { formerNames: ['User'] });
  t.true(reads(renamed, lock, user));
});
