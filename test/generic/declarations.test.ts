// What a class declares holds for its instances inside generic values.
import { readdirSync, readFileSync } from 'node:fs';
import test from 'ava';
import { ExecutionConfig, FileSink, JsonConverter, StreamExecutionEnvironment, Types } from 'drey';
import { DateTime } from 'luxon';
import { scratchFolder } from '../connectors/scratch.js';

const everyOutput = (value, config) => {
  const codec = Types.GENERIC().createCodec({ config });
  const json = new JsonConverter(Types.GENERIC(), { config });
  return [codec.decode(codec.encode(value)), codec.copy(value), json.parse(json.stringify(value))];
};

test('a field that Types.POJO calls transient is left out, also of a subclass and of a nested plain object', (t) => {
  class User {
    id = 1;
    password = 'hunter2';
    login = { name: 'ann', token: 'secret' };
  }
  class Admin extends User {
    level = 9;
  }
  const login = Types.POJO('Login', { name: Types.STRING }, { transient: ['token'] });
  const users = Types.POJO(User, { id: Types.INT, login }, { transient: ['password'] });
  const configs = [User, users].map((user) =>
    new ExecutionConfig().registerKryoType(user).registerKryoType(Admin),
  );
  for (const config of [undefined, ...configs]) {
    for (const [user, admin] of everyOutput([new User(), new Admin()], config)) {
      t.true(admin instanceof Admin);
      t.deepEqual({ ...user }, { id: 1, login: { name: 'ann' } });
      t.deepEqual({ ...admin }, { id: 1, login: { name: 'ann' }, level: 9 });
    }
  }
});

test('a lasting name survives a minifier, and what was stored under the own name is still read', (t) => {
  const codecOf = (target) =>
    Types.GENERIC().createCodec({ config: new ExecutionConfig().registerPojoType(target) });
  class User {
    nick = 'ann';
  }
  class e {
    nick = 'ann';
  }
  const unnamed = codecOf(User).encode(new User());
  for (const target of [User, e]) Types.POJO(target, { nick: Types.STRING }, { name: 'shop.User' });
  t.deepEqual(codecOf(e).decode(codecOf(User).encode(new User())), new e());
  t.deepEqual(codecOf(User).decode(unnamed), new User());
});

test('descriptions that contradict each other are refused until one is registered', (t) => {
  class Account {
    id = 1;
    pin = 1234;
  }
  const whole = Types.POJO(Account, { id: Types.INT, pin: Types.INT });
  const open = Types.POJO(Account, { id: Types.INT }, { transient: ['pin'] });
  const message = /^value\.account: expected one description of Account .* Register the one that holds/;
  t.throws(() => Types.GENERIC().createCodec().encode({ account: new Account() }), { message });
  t.throws(() => new JsonConverter(Types.GENERIC()).stringify({ account: new Account() }), { message });
  for (const account of everyOutput(new Account(), new ExecutionConfig().registerKryoType(whole)))
    t.deepEqual(account, new Account());
  for (const account of everyOutput(new Account(), new ExecutionConfig().registerKryoType(open)))
    t.deepEqual({ ...account }, { id: 1 });
});

test('a registered description gives a subclass its fields, and a library class its mapping', (t) => {
  class Animal {
    name = 'Rex';
  }
  class Dog extends Animal {
    tricks = 3;
  }
  const animals = Types.POJO(Animal, { name: Types.STRING });
  const dogs = Types.POJO(Dog, { tricks: Types.INT }, { extends: animals });
  const codec = animals.createCodec({ config: new ExecutionConfig().registerPojoType(dogs) });
  t.deepEqual(codec.decode(codec.encode(new Dog())), new Dog());

  const times = Types.MAPPED(DateTime, Types.DATE, {
    to: (time) => time.toJSDate(),
    from: DateTime.fromJSDate,
  });
  for (const { at } of everyOutput(
    { at: DateTime.fromMillis(7) },
    new ExecutionConfig().registerKryoType(times),
  ))
    t.is(at.toMillis(), 7);
  t.throws(() => new ExecutionConfig().registerKryoType(Types.POJO('Point', {})), {
    message: /expected a class, or a type that describes a class/,
  });
});

test('a description reaches the workers with its class', async (t) => {
  class Login {
    id = 1;
    password = 'hunter2';
  }
  Types.POJO(Login, { id: Types.INT }, { transient: ['password'], name: 'auth.Login' });
  const folder = scratchFolder(t);
  const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
  env
    .fromElements(1)
    .map(() => new Login())
    .sinkTo(FileSink.jsonLines(folder));
  await env.execute();
  t.is(readFileSync(`${folder}/${readdirSync(folder)[0]}`, 'utf8'), '{"$class":"auth.Login","id":1}\n');
});
