// A broker for the topic t, for faults that a real one cannot be made to show on demand. It speaks the versions of
// the requests that have no topic ids, as Kafka 3.0 does.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createRecordsBatch, Reader, readRecordsBatch, Writer } from '@platformatic/kafka';

const PRODUCE = 0;
const FETCH = 1;
const LIST_OFFSETS = 2;
const METADATA = 3;
const SASL_HANDSHAKE = 17;
const API_VERSIONS = 18;
const INIT_PRODUCER_ID = 22;
const OFFSET_FOR_LEADER_EPOCH = 23;
const SASL_AUTHENTICATE = 36;
const FENCED_LEADER_EPOCH = 74;
const OUT_OF_ORDER_SEQUENCE_NUMBER = 45;

/** Listens on loopback until the test ends, and gives the address. */
export async function listen(t, onConnection) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    onConnection(socket);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return `127.0.0.1:${server.address().port}`;
}

export class FakeBroker {
  address = '';
  /** Partition 0's batches, of one record each. */
  log = [];
  /** The first offset of each leader's epoch. */
  epochStarts = [0];
  /** Whether each partition has a leader. */
  online = [true];
  /** What has been produced, as `{ partition, key, value, timestamp }`. */
  written = [];
  /** Each may give an error code. */
  onFetch = (_offset) => 0;
  onProduce = (_bytes, _partition) => 0;
  tokenRefusal = '';

  /** `accept` may stand between a connection and the broker. */
  static async start(t, values = [], accept = (socket, serve) => serve(socket)) {
    const broker = new FakeBroker();
    broker.address = await listen(t, (socket) => accept(socket, (each) => broker.serve(each)));
    broker.append(values);
    return broker;
  }

  get epoch() {
    return this.epochStarts.length - 1;
  }

  append(values) {
    for (const value of values) {
      const batch = createRecordsBatch([{ topic: 't', value: Buffer.from(value) }]).buffer;
      batch.writeBigInt64BE(BigInt(this.log.length));
      this.log.push(batch);
    }
  }

  /** Elects a leader that has that many of the records. */
  elect(length) {
    this.log.length = length;
    this.epochStarts.push(length);
  }

  serve(socket) {
    let pending = Buffer.alloc(0);
    socket.on('error', () => {});
    socket.on('data', (data) => {
      pending = Buffer.concat([pending, data]);
      for (let end; pending.length >= 4 && pending.length >= (end = 4 + pending.readInt32BE());) {
        const request = Reader.from(pending.subarray(4, end));
        pending = pending.subarray(end);
        const [key, , id] = [request.readInt16(), request.readInt16(), request.readInt32()];
        request.readNullableString(false);
        const answer = this.answer(key, request, Writer.create().appendInt32(id)).prependLength().buffer;
        setTimeout(() => socket.write(answer), key === FETCH ? 5 : 0);
      }
    });
  }

  answer(key, request, out) {
    const list = (items, write) => out.appendArray(items, (_out, item) => write(item), false, false);
    /** Answers for each partition that the request names. */
    const eachPartition = (serve) => {
      out.appendInt32(request.readInt32()).appendString(request.readString(false), false);
      const count = request.readInt32();
      out.appendInt32(count);
      for (let index = 0; index < count; index++) serve(request.readInt32());
      return out;
    };
    const end = BigInt(this.log.length);
    switch (key) {
      case API_VERSIONS:
        out.appendInt16(0);
        return list([SASL_AUTHENTICATE], (api) =>
          out.appendInt16(api).appendInt16(0).appendInt16(1),
        ).appendInt32(0);
      case SASL_HANDSHAKE:
        return out.appendInt16(0).appendInt32(1).appendString('OAUTHBEARER', false);
      case SASL_AUTHENTICATE:
        return out
          .appendInt16(0)
          .appendInt16(-1)
          .appendBytes(Buffer.from(this.tokenRefusal), false)
          .appendInt64(0n);
      case METADATA: {
        const [host, port] = this.address.split(':');
        out.appendInt32(0).appendInt32(1).appendInt32(1).appendString(host, false).appendInt32(Number(port));
        out.appendInt16(-1).appendInt16(-1).appendInt32(1);
        out.appendInt32(1).appendInt16(0).appendString('t', false).appendBoolean(false);
        list([...this.online.entries()], ([partition, isOnline]) => {
          out
            .appendInt16(isOnline ? 0 : 5)
            .appendInt32(partition)
            .appendInt32(isOnline ? 1 : -1);
          out.appendInt32(this.epoch).appendInt32(0).appendInt32(0).appendInt32(0);
        });
        return out.appendInt32(0).appendInt32(0);
      }
      case LIST_OFFSETS:
        request.skip(5);
        out.appendInt32(0);
        return eachPartition((partition) => {
          const offset = request.skip(4).readInt64() === -2n ? 0n : end;
          out
            .appendInt32(partition)
            .appendInt16(0)
            .appendInt64(-1n)
            .appendInt64(offset)
            .appendInt32(this.epoch);
        });
      case OFFSET_FOR_LEADER_EPOCH:
        request.skip(4);
        out.appendInt32(0);
        return eachPartition((partition) => {
          const epoch = request.skip(4).readInt32();
          out
            .appendInt16(0)
            .appendInt32(partition)
            .appendInt32(epoch)
            .appendInt64(BigInt(this.epochStarts[epoch + 1]));
        });
      case FETCH:
        request.skip(25);
        out.appendInt32(0).appendInt16(0).appendInt32(0);
        return eachPartition((partition) => {
          const [epoch, offset] = [request.readInt32(), Number(request.readInt64()), request.skip(12)];
          const code = this.onFetch(offset) || (epoch >= 0 && epoch < this.epoch ? FENCED_LEADER_EPOCH : 0);
          out.appendInt32(partition).appendInt16(code).appendInt64(end).appendInt64(end).appendInt64(0n);
          out
            .appendInt32(0)
            .appendInt32(-1)
            .appendBytes(Buffer.concat(code ? [] : this.log.slice(offset)), false);
        });
      case INIT_PRODUCER_ID:
        return out.appendInt32(0).appendInt16(0).appendInt64(7n).appendInt16(0);
      case PRODUCE:
        request.readNullableString(false);
        request.skip(6);
        return eachPartition((partition) => {
          const code = this.produce(request.readBytes(false), partition);
          out.appendInt32(partition).appendInt16(code).appendInt64(0n).appendInt64(-1n).appendInt64(0n);
        }).appendInt32(0);
    }
    throw new Error(`Request ${key} is not known`);
  }

  /** As a real broker does, it drops a repeated batch and refuses a gap in the sequence. */
  produce(bytes, partition) {
    const { firstSequence, firstTimestamp, records } = readRecordsBatch(Reader.from(bytes));
    const expected = this.written.filter((each) => each.partition === partition).length;
    if (firstSequence + records.length === expected) return 0;
    const code = firstSequence === expected ? this.onProduce(bytes, partition) : OUT_OF_ORDER_SEQUENCE_NUMBER;
    if (code !== 0) return code;
    for (const { key, value, timestampDelta } of records)
      this.written.push({
        partition,
        key: key?.toString(),
        value: String(value),
        timestamp: Number(firstTimestamp + timestampDelta),
      });
    return 0;
  }
}
