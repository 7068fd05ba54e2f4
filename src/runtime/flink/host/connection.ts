import type { Duplex } from 'node:stream';
import { MESSAGE_TYPES, type MessageType, type Send } from './messages.js';

const HEADER_SIZE = 5;

/** The parts must not change until the other side has answered. */
export function messageSender(socket: Duplex): Send {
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

export function receiveMessages(socket: Duplex, onMessage: (type: MessageType, bytes: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = HEADER_SIZE;
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) return;
    let unread = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    while (unread.length >= (needed = sizeOfNext(unread))) {
      onMessage(MESSAGE_TYPES[unread[0]], unread.subarray(HEADER_SIZE, needed));
      unread = unread.subarray(needed);
    }
    size = unread.length;
    chunks = size === 0 ? [] : [unread];
  });
}

/** Of the next message or, until that is known, of its header. */
function sizeOfNext(unread: Buffer): number {
  return HEADER_SIZE + (unread.length < HEADER_SIZE ? 0 : unread.readInt32BE(1));
}
