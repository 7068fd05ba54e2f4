import { Configuration, type ConfigurationSource } from './configuration.js';
import { optionFor, PARAMETERS_KEY } from './keys.js';
import { type OptionKey, OPTIONS, readOption } from './options.js';
import { unexpectedValue } from './value-types.js';
import { parseYamlMapping } from './yaml.js';

/** A configuration, checked and sorted by who acts on each key. */
export interface Settings {
  readonly options: Map<OptionKey, unknown>;
  readonly parameters: Configuration;
  /** Keys that are a cluster's or the user's own. */
  readonly others: Map<string, string>;
}

export function readSettings(source: ConfigurationSource): Settings {
  const settings: Settings = { options: new Map(), parameters: new Configuration(), others: new Map() };
  const entries = new Configuration(source).toMap();
  for (const [key, text] of entries) {
    if (key === PARAMETERS_KEY) {
      settings.parameters.addAll(parseParameters(text));
    } else if (key.startsWith(`${PARAMETERS_KEY}.`)) {
      settings.parameters.setString(key.slice(PARAMETERS_KEY.length + 1), text);
    } else {
      refuseUnparsedSection(key, text);
      const option = optionFor(key);
      if (option === undefined) settings.others.set(key, text);
      // If both are set, today's key wins over its former name.
      else if (option === key || !entries.has(option))
        settings.options.set(option, readOption(option, text, key));
    }
  }
  return settings;
}

/** To YAML, an indented `port:8081` or `port=8081` is the text of its section, and no entry in it. */
function refuseUnparsedSection(key: string, text: string): void {
  if (/^[\w.-]+\s*[:=]/.test(text) && Object.keys(OPTIONS).some((option) => option.startsWith(`${key}.`))) {
    throw unexpectedValue(
      key,
      'entries of the form "key: value", with an ordinary space after the colon',
      text,
    );
  }
}

const QUOTED = `'(?:[^']|'')*'|"(?:[^"]|"")*"`;
const ALL_QUOTED = new RegExp(`^(?:${QUOTED})$`);
/** Up to the next comma that is outside the quotes of a whole pair, or of its value. */
const PAIR = new RegExp(`(?:[^,]*?:)??\\s*(?:${QUOTED})\\s*(?=,|$)|[^,]+`, 'g');
const KEY_AND_VALUE = new RegExp(`^(${QUOTED}|[^:]*)\\s*:(.*)$`, 's');

/** Flink's two ways to write a map as one value. */
function parseParameters(text: string): Map<string, unknown> {
  if (text.trimStart().startsWith('{')) return parseYamlMapping(text);
  const pairs = (text.match(PAIR) ?? []).filter((pair) => pair.trim() !== '');
  return new Map(
    pairs.map((pair) => {
      const parts = KEY_AND_VALUE.exec(unquote(pair));
      if (parts === null)
        throw unexpectedValue(PARAMETERS_KEY, 'pairs such as a:1,b:2 or {a: 1, b: 2}', pair);
      return [unquote(parts[1]), unquote(parts[2])];
    }),
  );
}

/** Inside quotes, the quote itself is written twice. */
function unquote(padded: string): string {
  const text = padded.trim();
  return ALL_QUOTED.test(text) ? text.slice(1, -1).replaceAll(text[0].repeat(2), text[0]) : text;
}
