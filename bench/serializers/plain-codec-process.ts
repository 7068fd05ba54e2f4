// The module whose compiled form compiled.ts weighs and starts: a plain type with one earlier version.
import { Types } from 'drey/serializers';

const { DATE, INT, LIST, LONG, POJO, STRING } = Types;

const earlier = POJO('User', { id: INT, name: STRING, joined: DATE });
export const users = POJO(
  'User',
  { id: LONG, name: STRING, joined: DATE, tags: LIST(STRING) },
  { defaults: { tags: [] } },
).createCodec({ history: [earlier] });
