import type { Writable } from 'node:stream';
import { MESSAGE_TYPES, type MessageType, type Send } from './messages.js';

const HEADER_SIZE = 5;

/** The parts must not change until the other side has answered. */
export function messageSender(socket: Writable): Send {
  return (type, ...parts) => {
    const header = Buffer.allocUnsafe(HEADER_SIZE);
    header[0] = MESSAGE_TYPES.indexOf(type);
    header.writeInt32BE(
      parts.reduce((size, part) => size + part.length, 0),
      1,
    );
    socket.cork();
    for (const part of [header, ...parts]) socket.write(part);
    socket.uncork();
  };
}

/** Returns the function that takes what the connection has read. It copies that, so one buffer serves every read. */
export function messageReader(
  onMessage: (type: MessageType, bytes: Buffer) => void,
): (chunk: Uint8Array) => void {
  const header = Buffer.alloc(HEADER_SIZE);
  let target = header;
  let filled = 0;
  return (chunk) => {
    for (let position = 0; position < chunk.length || filled === target.length;) {
      const piece = chunk.subarray(position, position + target.length - filled);
      target.set(piece, filled);
      position += piece.length;
      filled += piece.length;
      if (filled < target.length) return;
      if (target !== header) onMessage(MESSAGE_TYPES[header[0]], target);
      target = target === header ? Buffer.allocUnsafe(header.readInt32BE(1)) : header;
      filled = 0;
    }
  };
}
