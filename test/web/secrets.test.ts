import test from 'ava';
import { Configuration, StreamExecutionEnvironment } from 'drey';
import { masked } from '../../src/config/secrets.js';
import { planOf } from '../../src/flink/submit/plan.js';

test('a secret key is known however it is spelled', (t) => {
  const keys =
    `API_KEY apiKey api-key api.key APIKEY X-Api-Key db.pwd DB_PASS dbPw PGPASSWORD passwd pass_word
    AWS_ACCESS_KEY_ID privateKey stripe_key key GITHUB_TOKEN credentials Authorization basic.auth.user.info
    sasl.jaas.config fs.azure.account.key.x SENTRY_DSN slackWebhookUrl dbpwd pwd2 JWTSecret
    STRIPE_KEY_LIVE stripeKeyTest KEY_2 STRIPE_KEYS API_TOKENS MAX_BOT_TOKEN RATE_LIMIT_TOKEN`.split(/\s+/);
  t.deepEqual(
    keys.filter((key) => masked('x', key) !== '******'),
    [],
  );
  const plain =
    `passengers author keyspace partitionKey monkey bypass signal path limit user keyField key.serializer
    max_tokens maxOutputTokens llm.max_new_tokens tokens_per_minute token_count tokenizer`.split(/\s+/);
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

test('a password is hidden whole, whatever it and its user hold', (t) => {
  const forms = [
    'postgres://app:#@db/shop',
    'postgres://app@server:#@db:5432/shop',
    'https://ann@example.test:#@host/a',
    'jdbc:postgresql://app:#@db/shop',
    'mongodb://app:#@a:1,b:2/db',
    'app:#@tcp(db:3306)/shop',
    'jdbc:oracle:thin:app/#@db:1521:xe',
  ];
  for (const password of ['two words', 'a b c', '12 34', 'p@ss word', 'a/b c', 'x:y z', 'é#?', ' first'])
    for (const form of password === ' first' ? forms.slice(0, 5) : forms)
      t.is(masked(form.replace('#', password)), form.replace('#', '******'));
  for (const form of [
    'Cannot reach postgres://app@server:#@db/shop in time',
    'Server=db;Pwd=#;Encrypt=true',
    'host=db password=# dbname=shop',
  ])
    t.is(masked(form.replace('#', 'two words')), form.replace('#', '******'));
  t.is(
    masked('At postgres://app:pw@db/shop failed for a@b.test'),
    'At postgres://app:******@db/shop failed for a@b.test',
  );
});

test('long and repetitive text is masked to its end', (t) => {
  for (const part of ['a', 'a://', 'a://b:c@ ', 'pwd=a ', '@', 'a:'])
    t.regex(masked(`${part.repeat(200_000)}\npwd=x`).slice(-10), /^pwd=\*{6}$/);
});

test('other text stays as it is', (t) => {
  for (const text of [
    'http://localhost:8080/users/a@example.test',
    'ssh://git@host/repo',
    'http://[::1]:80/a@b',
    'The registry at http://host:8081 refused ann@example.test',
    'max_tokens=100',
    'mailto:a@example.test',
    'TokenError: it has expired',
    'Duplicate key: 7',
    'Unknown keys: a, b',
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
