// Debian's python3-avro, as an independent reader and writer.
import { execFileSync } from 'node:child_process';

const PRELUDE = `
import json, sys
from avro.datafile import DataFileReader, DataFileWriter
from avro.io import DatumReader, DatumWriter
reader = DataFileReader(open(sys.argv[1], 'rb'), DatumReader())
`;

const python = (script, ...parameters) =>
  execFileSync('/usr/bin/python3', ['-W', 'ignore', '-c', PRELUDE + script, ...parameters], {
    encoding: 'utf8',
  });

/** Bytes are given in hex, and the values of logical types as Python prints them. */
export function pythonRecords(path) {
  return JSON.parse(
    python(
      'print(json.dumps(list(reader), default=lambda v: v.hex() if isinstance(v, bytes) else str(v)))',
      path,
    ),
  );
}

export function pythonRewrite(from, to, codec) {
  python(
    `with DataFileWriter(open(sys.argv[2], 'wb'), DatumWriter(), reader.datum_reader.writers_schema, sys.argv[3]) as writer:
    for record in reader: writer.append(record)`,
    from,
    to,
    codec,
  );
}
