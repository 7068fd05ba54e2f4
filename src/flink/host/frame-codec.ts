// A frame as a record of Flink's. Frames.java reads the first three fields.
import type { ChannelAddress, Frame, RecordsFrame } from '../../runtime/index.js';

const OFFSET = { edge: 0, to: 4, count: 8, from: 12, state: 16, watermark: 17, bytes: 25 };
const STATE = { active: 0, idle: 1, ended: 2 };

/** Flink sends the barriers itself. */
export type TravellingFrame = Exclude<Frame, { kind: 'barrier' }>;

/** Gives the record in parts. */
export function encodeFrame({ edge, from, to }: ChannelAddress, frame: TravellingFrame): Uint8Array[] {
  const header = Buffer.alloc(OFFSET.bytes);
  header.writeInt32BE(edge, OFFSET.edge);
  header.writeInt32BE(to, OFFSET.to);
  header.writeInt32BE(from, OFFSET.from);
  if (frame.kind === 'end') {
    header[OFFSET.state] = STATE.ended;
    return [header];
  }
  header[OFFSET.state] = frame.idle ? STATE.idle : STATE.active;
  header.writeInt32BE(frame.count, OFFSET.count);
  header.writeDoubleBE(frame.watermark, OFFSET.watermark);
  return [header, frame.bytes];
}

export function decodeFrame(record: Buffer): { address: ChannelAddress; frame: TravellingFrame } {
  const address = {
    edge: record.readInt32BE(OFFSET.edge),
    from: record.readInt32BE(OFFSET.from),
    to: record.readInt32BE(OFFSET.to),
  };
  if (record[OFFSET.state] === STATE.ended) return { address, frame: { kind: 'end' } };
  const frame: RecordsFrame = {
    kind: 'records',
    bytes: record.subarray(OFFSET.bytes),
    count: record.readInt32BE(OFFSET.count),
    watermark: record.readDoubleBE(OFFSET.watermark),
    idle: record[OFFSET.state] === STATE.idle,
  };
  return { address, frame };
}
