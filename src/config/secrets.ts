// The one rule for what the web view, its JSON and Flink's web UI may show.

const MASK = '******';
const SHORTEST_SECRET = 6;

/** Anywhere in a key that has lost its case and separators. Flink's own list is among them. */
const SECRET_PART = new RegExp(
  'passw(or)?d|passphrase|passcode|secret|token|credential|authorization|cookie|bearer|signature|' +
    '(api|access|account|app|auth|client|encryption|licen[cs]e|master|private|service|session|shared|signing|ssh|subscription)key|' +
    '(db|pg|user|admin|root)(pass|pwd?)$|authparams|basicauth|jaasconfig|httpheaders|webhook',
);
/** Only as a word, since `passengers` and `author` are no secrets. */
const SECRET_WORD = /\b(pwd?|psw|pass|creds?|auth|jwt|sig|salt|pin|pat|psk|sas|dsn|keys?)\b/;
/** Phrases in which a key is a field or a cache entry, and tokens are counted. */
const PLAIN_PHRASE = new RegExp(
  [
    '(partition|primary|foreign|sort|group|join|cache|routing|record|message|row|max|min|num) keys?',
    'keys? (by|columns?|converter|count|(de)?serializer|fields?|format|groups?|length|prefix|selector|separator|size|type)',
    '(max|min|num|total|input|output|prompt|completion)( [a-z]+)? tokens',
    'tokens? (budget|count|limit|per)',
    'tokeni[sz][a-z]+',
  ]
    .map((phrase) => `\\b${phrase}\\b`)
    .join('|'),
  'g',
);

/** From the end of a URL's scheme to the last `@` before the end of the line or the next URL. */
const URL_BEFORE_AT = /:\/\/(?:(?!:\/\/).)*@/g;
/** A user's name and the colon after it. The name may hold an `@`, as Azure's do. */
const URL_USER = /^[^\s:/?#[]*:/;
/** A port, and then a path or a query with an `@` in it. */
const PORT_AND_PATH = /^\d+\/[^\s@]*[/?=]/;
/** A token in the place of the user, as in `https://TOKEN@host`. */
const URL_TOKEN = /(\bhttps?:\/\/)[^\s:/@?#]+@(?![^\s/]*@)/gi;
/** `user:password@tcp(host)`, and Oracle's `user/password@host`. */
const BARE_PASSWORD =
  /(\bjdbc:oracle:\w+:[\w.-]+\/|^(?!mailto:|jdbc:)[\w.@-]+:(?!\/\/|\s))(?:(?!:\/\/).)+@/gi;
const AUTHORIZATION = /\b(Bearer |Basic )(?=[a-z]*[A-Z\d])[\w+/.~=-]{8,}/g;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^]*?(?=-----END|$)/g;
/** The start of `key=value`, `"key": value` or `--key value`, as in a query, JSON or a command. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)(?:\\?["']\s*:|\s*=|:(?= )| (?<=--[\w.-]+ )(?!-))\s*/g;
const ASSIGNED = /\\"[^"]*"|"(?:\\.|[^"\\])*"|'[^']*'|\{[^}]*\}|\[[^\]]*\]|(?:Bearer |Basic )?[^\s&;"']+/y;
/** After `=`, a value without quotes may hold spaces. It goes on until the next setting. */
const FURTHER_WORDS = /(?: +(?!--)[^\s&;"'=]+(?![^\s&;"']))*/y;

/** Masks text for display. Under a secret key the whole text is masked, and otherwise only the secrets inside it. */
export function masked(text: string, key = '', known: readonly string[] = []): string {
  if (isSecretKey(key)) return MASK;
  const hidden = known.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  return withoutAssignedSecrets(
    withoutUrlPasswords(hidden.replace(PRIVATE_KEY, `$1${MASK}`))
      .replace(URL_TOKEN, `$1${MASK}@`)
      .replace(BARE_PASSWORD, `$1${MASK}@`),
  ).replace(AUTHORIZATION, `$1${MASK}`);
}

export function maskedEntries(entries: Iterable<readonly [string, string]>): Map<string, string> {
  return new Map(Array.from(entries, ([key, text]) => [masked(key), masked(text, key)]));
}

/**
 * The secrets that `masked` hides in these entries, longest first. Very short secrets are left out, because any text
 * might contain them.
 */
export function secretsAmong(entries: readonly (readonly [string, string])[]): string[] {
  const secrets = entries.flatMap(([key, text]) => {
    const kept = masked(text, key)
      .split(MASK)
      .map((part) => part.replace(/\W/g, '\\$&'));
    return kept.length === 1 ? [] : (new RegExp(`^${kept.join('(.*?)')}$`, 's').exec(text)?.slice(1) ?? []);
  });
  return secrets.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
}

function isSecretKey(key: string): boolean {
  const words = key
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z]+/gi, ' ')
    .trim()
    .toLowerCase();
  // `api key type` keeps its `api key`: only a count of tokens is harmless whatever stands beside it.
  const withoutCounts = words.replace(PLAIN_PHRASE, (phrase) => (phrase.includes('token') ? '-' : phrase));
  return (
    SECRET_PART.test(withoutCounts.replaceAll(' ', '')) || SECRET_WORD.test(words.replace(PLAIN_PHRASE, '-'))
  );
}

/** A password ends at the last `@` of its URL, since people leave `@`, `/`, `#` and spaces in it unescaped. */
function withoutUrlPasswords(text: string): string {
  return text.replace(URL_BEFORE_AT, (match, index: number) => {
    const rest = match.slice('://'.length);
    const user = URL_USER.exec(rest)?.[0];
    if (user === undefined || PORT_AND_PATH.test(rest.slice(user.length))) return match;
    const [firstWord] = rest.split(/\s/, 1);
    const isWholeText = /^[\w+.:-]*$/.test(text.slice(0, Math.min(index, 100)));
    const end =
      firstWord === rest || hasSpaceInPassword(firstWord, rest, isWholeText)
        ? rest.length - 1
        : firstWord.lastIndexOf('@');
    return end < user.length ? match : `://${user}${MASK}${rest.slice(end)}`;
  });
}

/** `URL` decides whether the words after a space belong to the address. In a sentence, a port or a path ends it. */
function hasSpaceInPassword(firstWord: string, upToLastAt: string, isWholeText: boolean): boolean {
  const short = URL.parse(`any://${firstWord.replace(/[.,;:)'"]+$/, '')}`);
  if (short === null) return true;
  const long = URL.parse(`any://${upToLastAt}host`);
  return Boolean(long?.password) && (isWholeText || (short.port === '' && long!.hostname === 'host'));
}

function withoutAssignedSecrets(text: string): string {
  let shown = '';
  let done = 0;
  for (const { 0: start, 1: key, index } of text.matchAll(ASSIGNMENT)) {
    // `TokenError: it has expired` assigns nothing, and outside a query `key: 7` tells of a record.
    const isHarmless = /Error$/.test(key) || (/^keys?$/i.test(key) && !/[?&;]/.test(text.charAt(index - 1)));
    if (index < done || isHarmless || !isSecretKey(key)) continue;
    ASSIGNED.lastIndex = index + start.length;
    if (!ASSIGNED.test(text)) continue;
    shown += text.slice(done, index + start.length) + MASK;
    done = FURTHER_WORDS.lastIndex = ASSIGNED.lastIndex;
    const isBare = start.includes('=') && !/["'{[\\]/.test(text[index + start.length]);
    if (isBare && FURTHER_WORDS.test(text)) done = FURTHER_WORDS.lastIndex;
  }
  return shown + text.slice(done);
}
