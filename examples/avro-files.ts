// Writes class instances to a standard Avro container file, and reads them back with and without their type.
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { field, readAvroContainer, TypeInformation, Types, writeAvroContainer } from 'drey';

class Sighting {
  @field(Types.STRING) species: string;
  @field(Types.INT) count: number;
  @field(Types.DATE) seenAt: Date;

  constructor(species: string, count: number, seenAt: Date) {
    this.species = species;
    this.count = count;
    this.seenAt = seenAt;
  }
}

const file = 'sightings.avro';
const type = TypeInformation.of(Sighting);
const sightings = [
  new Sighting('red squirrel', 2, new Date('2026-03-01T07:30:00Z')),
  new Sighting('pine marten', 1, new Date('2026-03-02T21:05:00Z')),
];
await writeFile(file, writeAvroContainer(sightings, type, { codec: 'deflate' }));

for await (const sighting of readAvroContainer(createReadStream(file), type)) console.log(sighting);

// The file carries its schema, so any Avro reader can do without the class.
const untyped = readAvroContainer(createReadStream(file));
console.log(JSON.stringify((await untyped.header()).schema));
console.log(`${(await untyped.toArray()).length} records in ${file}`);
