// Numbers and text as five-bit symbols, so that a letter of a field's name takes five bits. docs/formats.md specifies it.
import { badBytes } from '../core/index.js';

const SYMBOL_BITS = 5;
/** A number below this is one symbol. The eight symbols from here on hold three bits, and say that more follow. */
const SMALL_NUMBERS = 24;

const LETTERS = 'abcdefghijklmnopqrstuvwxyz_';
const END = 27;
const SHIFT = 28;
const CAPS_LOCK = 29;
const OTHER_CHARACTER = 30;
/** Followed by a number: a start that this text shares with the one before, or else a whole text that came earlier. */
const REPEAT = 31;

/** Any other character is its code unit, plus the length of this list. */
const COMMON_CHARACTERS = '0123456789-. ":,{}[]/$#@';

/** The words that every snapshot starts out knowing. Stored bytes refer to them by position, so the list never changes. */
const FIRST_WORDS = (
  'Object revision name type number label kind fields members value key classes flink avro generic schema messages ' +
  'optional repeated string int32 int64 double bool serializer'
).split(' ');

/** A repeat takes two or three symbols, so shorter text is spelled out. */
const SHORTEST_REPEAT = 3;
/** After REPEAT, the numbers below this stand for a shared start of 3 to 14 characters. */
const SHARED_STARTS = 12;

export class SymbolWriter {
  private readonly bytes: number[] = [];
  private pendingBits = 0;
  private pendingCount = 0;
  private previous = '';
  private readonly words = new Map(FIRST_WORDS.map((word, index) => [word, index]));

  writeNumber(value: number): void {
    let rest = value;
    for (; rest >= SMALL_NUMBERS; rest = (rest - SMALL_NUMBERS) >> 3)
      this.writeSymbol(SMALL_NUMBERS + (rest & 7));
    this.writeSymbol(rest);
  }

  writeText(text: string): void {
    const { previous } = this;
    this.previous = text;
    const known = this.words.get(text);
    if (known !== undefined) return this.writeRepeat(SHARED_STARTS + known);
    if (text.length >= SHORTEST_REPEAT) this.words.set(text, this.words.size);
    // Fields are sorted by name, so createdBy comes right after createdAt.
    const longest = Math.min(text.length, SHORTEST_REPEAT + SHARED_STARTS - 1);
    let shared = 0;
    while (shared < longest && text[shared] === previous[shared]) shared++;
    if (shared >= SHORTEST_REPEAT) this.writeRepeat(shared - SHORTEST_REPEAT);
    this.spell(shared >= SHORTEST_REPEAT ? text.slice(shared) : text);
  }

  /** The last byte is filled with zeros. */
  toBytes(): Uint8Array {
    const last = this.pendingCount > 0 ? [this.pendingBits << (8 - this.pendingCount)] : [];
    return Uint8Array.from([...this.bytes, ...last]);
  }

  private writeRepeat(code: number): void {
    this.writeSymbol(REPEAT);
    this.writeNumber(code);
  }

  private spell(text: string): void {
    let isUpperCase = false;
    for (let index = 0; index < text.length; index++) {
      const character = text[index];
      if (hasCase(character, !isUpperCase)) {
        const staysSo = hasCase(text[index + 1] ?? '', !isUpperCase);
        this.writeSymbol(staysSo ? CAPS_LOCK : SHIFT);
        if (staysSo) isUpperCase = !isUpperCase;
      }
      this.writeCharacter(character);
    }
    this.writeSymbol(END);
  }

  private writeCharacter(character: string): void {
    if (/[A-Za-z_]/.test(character)) return this.writeSymbol(LETTERS.indexOf(character.toLowerCase()));
    const common = COMMON_CHARACTERS.indexOf(character);
    this.writeSymbol(OTHER_CHARACTER);
    this.writeNumber(common >= 0 ? common : COMMON_CHARACTERS.length + character.charCodeAt(0));
  }

  private writeSymbol(symbol: number): void {
    this.pendingBits = (this.pendingBits << SYMBOL_BITS) | symbol;
    this.pendingCount += SYMBOL_BITS;
    if (this.pendingCount < 8) return;
    this.pendingCount -= 8;
    this.bytes.push(this.pendingBits >> this.pendingCount);
    this.pendingBits &= (1 << this.pendingCount) - 1;
  }
}

function hasCase(character: string, isUpperCase: boolean): boolean {
  return (isUpperCase ? /[A-Z]/ : /[a-z]/).test(character);
}

export class SymbolReader {
  private bitPosition = 0;
  private previous = '';
  private readonly words = [...FIRST_WORDS];

  constructor(private readonly bytes: Uint8Array) {}

  /** Whether only the zeros that fill the last byte are left. */
  get isAtEnd(): boolean {
    return this.bytes.length * 8 - this.bitPosition < 8;
  }

  readNumber(): number {
    let value = 0;
    for (let weight = 1; weight < 2 ** 24; weight *= 8) {
      const symbol = this.readSymbol();
      value += symbol * weight;
      if (symbol < SMALL_NUMBERS) return value;
    }
    throw badBytes('a number of at most eight symbols', 'a longer one', 'snapshot');
  }

  readText(): string {
    let symbol = this.readSymbol();
    let text = '';
    if (symbol === REPEAT) {
      const code = this.readNumber();
      if (code >= SHARED_STARTS) return (this.previous = this.wordAt(code - SHARED_STARTS));
      text = this.previous.slice(0, SHORTEST_REPEAT + code);
      symbol = this.readSymbol();
    }
    for (let isUpperCase = false, isShifted = false; symbol !== END; symbol = this.readSymbol()) {
      if (symbol < END) text += isUpperCase === isShifted ? LETTERS[symbol] : LETTERS[symbol].toUpperCase();
      else if (symbol === CAPS_LOCK) isUpperCase = !isUpperCase;
      else if (symbol === OTHER_CHARACTER) text += this.readOtherCharacter();
      else if (symbol === REPEAT) throw badBytes('a character', 'a repeat', 'snapshot');
      isShifted = symbol === SHIFT;
    }
    if (text.length >= SHORTEST_REPEAT) this.words.push(text);
    return (this.previous = text);
  }

  private wordAt(index: number): string {
    if (index < this.words.length) return this.words[index];
    throw badBytes(`one of ${this.words.length} earlier words`, `word ${index}`, 'snapshot');
  }

  private readOtherCharacter(): string {
    const code = this.readNumber();
    return COMMON_CHARACTERS[code] ?? String.fromCharCode(code - COMMON_CHARACTERS.length);
  }

  private readSymbol(): number {
    const { bytes, bitPosition } = this;
    if (bitPosition + SYMBOL_BITS > bytes.length * 8)
      throw badBytes('a whole snapshot', 'one that is cut short', 'snapshot');
    this.bitPosition += SYMBOL_BITS;
    const pair = (bytes[bitPosition >> 3] << 8) | (bytes[(bitPosition >> 3) + 1] ?? 0);
    return (pair >> (16 - SYMBOL_BITS - (bitPosition & 7))) & 31;
  }
}
