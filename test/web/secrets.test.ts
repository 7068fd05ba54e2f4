import test from 'ava';
import { Configuration, StreamExecutionEnvironment } from 'drey';
import { masked } from '../../src/config/secrets.js';
import { planOf } from '../../src/flink/submit/plan.js';

test('a secret key is known however it is spelled', (t) => {
  const keys =
    `API_KEY apiKey api-key api.key APIKEY X-Api-Key db.pwd DB_PASS dbPw PGPASSWORD passwd pass_word
    AWS_ACCESS_KEY_ID privateKey stripe_key key GITHUB_TOKEN credentials Authorization basic.auth.user.info
    sasl.jaas.config fs.azure.account.key.x SENTRY_DSN slackWebhookUrl dbpwd pwd2 JWTSecret`.split(/\s+/);
  t.deepEqual(
    keys.filter((key) => masked('x', key) !== '******'),
    [],
  );
  const plain = 'passengers author keyspace partitionKey monkey bypass signal path limit user keyField'.split(
    ' ',
  );
  t.deepEqual(
    plain.filter((key) => masked('x', key) !== 'x'),
    [],
  );
});

test('secrets are found inside text', (t) => {
  for (const expected of [
    'postgres://app:#@db:5432/shop',
    'redis://:#@cache',
    'amqp://a:#@one,amqp://b:#@two',
    'mongodb+srv://app:#@a,b/db?retryWrites=true',
    'https://#@git.example/repo.git',
    'https://example.test/a?key=#&page=2&access_token=#',
    'jdbc:mysql://db/shop?user=app&password=#',
    'Server=db;User Id=app;Pwd=#;Encrypt=true',
    'host=db password=# dbname=shop',
    'app:#@tcp(db:3306)/shop',
    'jdbc:oracle:thin:app/#@db:1521:xe',
    'Authorization: #',
    'sent Bearer # to it',
    '--verbose --password # --user app',
  ])
    t.is(masked(expected.replaceAll('#', 's3cr3tW0rd')), expected.replaceAll('#', '******'));
  t.is(masked('postgres://app:p@ss/w#rd@db/shop'), 'postgres://app:******@db/shop');
  t.is(masked('postgres://app:12/34@db/shop'), 'postgres://app:******@db/shop');
  t.is(masked('{"user":"app","password":"a \\" b"}'), '{"user":"app","password":******}');
  t.is(masked('-----BEGIN PRIVATE KEY-----\nabc\n-----END'), '-----BEGIN PRIVATE KEY-----******-----END');
});

test('other text stays as it is', (t) => {
  for (const text of [
    'http://localhost:8080/users/a@example.test',
    'ssh://git@host/repo',
    'mailto:a@example.test',
    'TokenError: it has expired',
    'Duplicate key: 7',
    '    at file:///app/auth.js:3:7',
    '    at check (/app/node_modules/@scope/token/index.js:1:2)',
  ])
    t.is(masked(text), text);
});

test("Flink's UI is sent none", (t) => {
  const env = StreamExecutionEnvironment.getExecutionEnvironment();
  const url = 'postgres://app:s3cr3t@db';
  env.getConfig().setGlobalJobParameters(new Configuration({ API_KEY: 's3cr3t', 'db.pwd': 's3cr3t', url }));
  env.fromElements(1).name(url).print();
  const plan = planOf(env.plan());
  t.deepEqual(plan.parameters, { API_KEY: '******', 'db.pwd': '******', url: 'postgres://app:******@db' });
  t.notRegex(JSON.stringify(plan), /s3cr3t/);
});
