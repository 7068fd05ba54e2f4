// Flink's REST API carries what a coordinator is asked, and what it answers, as serialized Java objects in Base64.

const LENGTH_SIZE = 4;

/** Precedes the first byte array's length: a new array of a new class, with its serial version and no fields. */
const BYTE_ARRAY = Buffer.concat([hex('75 72'), javaText('[B'), hex('acf317f8060854e0 02 0000 78 70')]);

/** The stream's header, and a new object of Fetch.java's class: serial version 1, with one array field. */
const FETCH = Buffer.concat([
  hex('aced 0005 73 72'),
  javaText('drey.Fetch'),
  hex('0000000000000001 02 0001 5b'),
  javaText('receipt'),
  hex('74'),
  javaText('[B'),
  hex('78 70'),
]);

function hex(digits: string): Buffer {
  return Buffer.from(digits.replaceAll(' ', ''), 'hex');
}

function javaText(text: string): Buffer {
  return Buffer.concat([Uint8Array.of(0, text.length), Buffer.from(text)]);
}

export function fetchRequest(receipt: Uint8Array): string {
  const length = Buffer.alloc(LENGTH_SIZE);
  length.writeInt32BE(receipt.length);
  return Buffer.concat([FETCH, BYTE_ARRAY, length, receipt]).toString('base64');
}

/** The one byte array that an answer holds. */
export function bytesInAnswer(base64: string): Buffer {
  const answer = Buffer.from(base64, 'base64');
  const start = answer.indexOf(BYTE_ARRAY) + BYTE_ARRAY.length + LENGTH_SIZE;
  return answer.subarray(start, start + answer.readInt32BE(start - LENGTH_SIZE));
}
