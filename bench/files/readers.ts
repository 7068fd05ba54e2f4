// Each reader makes typed records, and returns the sum of their costs, or of the lengths of long lines.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import avsc from 'avsc';
import { parse } from 'csv-parse';
import { FileSource } from 'drey';
import Papa from 'papaparse';
import type { Strike } from '../../examples/bird-strikes/strikes.js';
import { createEnvironment, STRIKE, type Format } from './data.js';

export type Reader = (file: string) => Promise<number>;

const LONG_LINE = 60;
const weightOfLine = (line: string): number => (line.length > LONG_LINE ? line.length : 0);
const weightOfStrike = (strike: Strike): number => strike.costTotal;

async function sumInJob<T>(
  source: FileSource<T>,
  weightOf: (record: T) => number,
  parallelism: number,
): Promise<number> {
  const weighty = createEnvironment(parallelism)
    .fromSource(source)
    .filter((record) => weightOf(record) > 0);
  let sum = 0;
  for await (const record of weighty.executeAndCollect()) sum += weightOf(record);
  return sum;
}

async function sumWithoutJob<T>(source: FileSource<T>, weightOf: (record: T) => number): Promise<number> {
  let sum = 0;
  for await (const records of source.batches()) for (const record of records) sum += weightOf(record);
  return sum;
}

function dreyReaders<T>(
  sourceOf: (file: string) => FileSource<T>,
  weightOf: (record: T) => number,
): Record<string, Reader> {
  return {
    'drey, no job': (file) => sumWithoutJob(sourceOf(file), weightOf),
    'drey job': (file) => sumInJob(sourceOf(file), weightOf, 1),
    'drey job on 2': (file) => sumInJob(sourceOf(file), weightOf, 2),
  };
}

/** Sums what an emitter emits until it ends. Events are these libraries' fastest interface. */
async function sumEvents<T>(
  emitter: NodeJS.EventEmitter,
  [record, end]: string[],
  weightOf: (record: T) => number,
): Promise<number> {
  let sum = 0;
  emitter.on(record, (value: T) => (sum += weightOf(value)));
  await once(emitter, end);
  return sum;
}

function sumLines(file: string, weightOf: (line: string) => number): Promise<number> {
  return sumEvents(
    createInterface({ input: createReadStream(file), crlfDelay: Infinity }),
    ['line', 'close'],
    weightOf,
  );
}

/** By position and without checks, which is faster than either library's header and casting options. */
function strikeFromCells(cells: string[]): Strike {
  return {
    airportName: cells[0],
    aircraftMakeModel: cells[1],
    effectAmountOfDamage: cells[2],
    flightDate: new Date(cells[3]),
    aircraftAirlineOperator: cells[4],
    originState: cells[5],
    phaseOfFlight: cells[6],
    wildlifeSize: cells[7],
    wildlifeSpecies: cells[8],
    timeOfDay: cells[9],
    costOther: Number(cells[10]),
    costRepair: Number(cells[11]),
    costTotal: Number(cells[12]),
    speedIasInKnots: cells[13] === '' ? null : Number(cells[13]),
  };
}

function withDate(strike: Strike): Strike {
  strike.flightDate = new Date(strike.flightDate);
  return strike;
}

function sumWithPapa(file: string): Promise<number> {
  return new Promise((resolve, reject) => {
    let sum = 0;
    Papa.parse<string[]>(createReadStream(file, 'utf8'), {
      delimiter: ',',
      fastMode: false,
      chunk({ data }) {
        // The header's cost is not a number.
        for (const strike of data.map(strikeFromCells)) sum += weightOfStrike(strike) || 0;
      },
      complete: () => resolve(sum),
      error: reject,
    });
  });
}

export const READERS: Record<Format, Record<string, Reader>> = {
  text: {
    ...dreyReaders((file) => FileSource.text(file), weightOfLine),
    readline: (file) => sumLines(file, weightOfLine),
  },
  csv: {
    ...dreyReaders((file) => FileSource.csv(file, STRIKE), weightOfStrike),
    papaparse: sumWithPapa,
    'csv-parse': (file) =>
      sumEvents<string[]>(createReadStream(file).pipe(parse({ from: 2 })), ['data', 'end'], (cells) =>
        weightOfStrike(strikeFromCells(cells)),
      ),
  },
  jsonLines: {
    ...dreyReaders((file) => FileSource.jsonLines(file, STRIKE), weightOfStrike),
    'JSON.parse': (file) => sumLines(file, (line) => weightOfStrike(withDate(JSON.parse(line)))),
  },
  avro: {
    ...dreyReaders((file) => FileSource.avro(file, STRIKE), weightOfStrike),
    avsc: (file) =>
      sumEvents<Strike>(avsc.createFileDecoder(file), ['data', 'end'], (strike) =>
        weightOfStrike(withDate(strike)),
      ),
  },
};
