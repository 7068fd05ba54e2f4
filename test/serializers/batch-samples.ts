// What the fixtures test/fixtures/codec/v2-text.* hold: enough strings for the dictionary.
import { Types } from 'drey';

const { INT, LIST, STRING } = Types;

export const visitFields = { id: INT, city: STRING, user: STRING, note: STRING, tags: LIST(STRING) };

const CITIES = ['Berlin', 'São Paulo', '東京', 'A city whose name is longer than forty characters'];
const NOTES = ['', 'x', 'lone \ud83d', 'long '.repeat(60), '長い'.repeat(30), 'é'.repeat(41)];

export const visits = Array.from({ length: 400 }, (_, id) => ({
  id,
  city: CITIES[id % CITIES.length],
  user: `${id % 50 === 49 ? 'пользователь' : 'user'}-${id * 7919}`,
  note: `${NOTES[id % NOTES.length]}${id % 3 === 0 ? '' : id}`,
  tags: Array.from({ length: id % 3 }, (_, tag) => `tag${(id * tag) % 17}`),
}));
