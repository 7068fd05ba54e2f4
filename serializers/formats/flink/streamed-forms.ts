// Flink's bytes for big numbers, byte arrays and times. Building these values costs more than a call, so their code is
// not inlined.
import { badBytes, type DataInput, type DataOutput } from '../../core/index.js';
import {
  BigDecimal,
  fromTwosComplement,
  Instant,
  LocalDate,
  LocalDateTime,
  LocalTime,
  toTwosComplement,
} from '../../model/index.js';

export interface StreamedForm<T> {
  readonly minSize: number;
  write(this: void, value: T, output: DataOutput): void;
  read(this: void, input: DataInput): T;
}

/** Flink counts the four bytes of the length too. */
const LENGTH_BYTES = 4;

export const BIG_INT: StreamedForm<bigint> = {
  minSize: 5,
  write(value, output) {
    const bytes = toTwosComplement(value);
    output.writeInt(bytes.length + LENGTH_BYTES);
    output.writeBytes(bytes);
  },
  read(input) {
    const length = input.readInt() - LENGTH_BYTES;
    if (length < 1)
      throw badBytes('the length of a big integer', length === -LENGTH_BYTES ? 'null' : String(length));
    const start = input.advance(length);
    return fromTwosComplement(input.bytes.subarray(start, start + length));
  },
};

export const BIG_DEC: StreamedForm<BigDecimal> = {
  minSize: 9,
  write(value, output) {
    BIG_INT.write(value.unscaled, output);
    output.writeInt(value.scale);
  },
  read: (input) => new BigDecimal(BIG_INT.read(input), input.readInt()),
};

export const BYTES: StreamedForm<Uint8Array> = {
  minSize: 4,
  write(value, output) {
    output.writeInt(value.length);
    output.writeBytes(value);
  },
  read: (input) => input.readBytes(input.readInt()),
};

export const INSTANT: StreamedForm<Instant> = {
  minSize: 12,
  write(value, output) {
    output.writeInt64(value.seconds);
    output.writeInt(value.nanos);
  },
  read: (input) => new Instant(input.readInt64(), input.readInt()),
};

export const LOCAL_DATE: StreamedForm<LocalDate> = {
  minSize: 6,
  write(value, output) {
    output.writeInt(value.year);
    output.writeByte(value.month);
    output.writeByte(value.day);
  },
  read: (input) => new LocalDate(input.readInt(), input.readByte(), input.readByte()),
};

export const LOCAL_TIME: StreamedForm<LocalTime> = {
  minSize: 7,
  write(value, output) {
    output.writeByte(value.hour);
    output.writeByte(value.minute);
    output.writeByte(value.second);
    output.writeInt(value.nano);
  },
  read: (input) => new LocalTime(input.readByte(), input.readByte(), input.readByte(), input.readInt()),
};

export const LOCAL_DATE_TIME: StreamedForm<LocalDateTime> = {
  minSize: 13,
  write(value, output) {
    LOCAL_DATE.write(value.date, output);
    LOCAL_TIME.write(value.time, output);
  },
  read: (input) => new LocalDateTime(LOCAL_DATE.read(input), LOCAL_TIME.read(input)),
};
