import test from 'ava';
import { JsonConverter, StreamExecutionEnvironment, Types } from 'drey';
import { Address, richUser, User } from './dtos.js';

test('DTOs cross workers, and so does a converter', async (t) => {
  const users = Types.JSON(User);
  const json = new JsonConverter(users);
  const userWith = (id, homes) => Object.assign(richUser(), { id, homes });
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': '2' });
  const results = await env
    .fromCollection(
      [1, 2, 3, 4].map((id) => userWith(id, [])),
      users,
    )
    .keyBy((user) => user.id)
    .map((user) => Object.assign(json.parse(json.stringify(user)), { homes: [new Address(user.label)] }))
    .returns(users)
    .executeAndCollect()
    .toArray();
  t.deepEqual(
    results.sort((first, second) => first.id - second.id),
    [1, 2, 3, 4].map((id) => userWith(id, [new Address(`#${id}`)])),
  );
});
