import type { SerializerKind } from '../../../serializers/core/index.js';
import { drawBarChart } from './bar-chart.js';
import { type Column, formatFigure, formatTable, printable } from './table.js';

/** How a config sends POJOs: by default, under `enableForceAvro()`, or under `enableForceKryo()`. Or `createCodec()`. */
export type SerializationMode = 'pojo' | 'avro' | 'generic' | 'codec';

/** What one mode measured. Times are in nanoseconds and sizes in bytes, each per record. */
export interface ModeFigures {
  /** The mode. */
  readonly mode: SerializationMode;
  /** The serializer that the mode chose for the type itself. */
  readonly serializer: SerializerKind;
  /** `encode`. */
  readonly encode: number;
  /** `decode`. */
  readonly decode: number;
  /** `encode`, then `decode`. */
  readonly roundTrip: number;
  /** `encodeAll`, then `decodeAll`. */
  readonly batchRoundTrip: number;
  /** `copy`. */
  readonly copy: number;
  /** The mean size of what `encode` gives. */
  readonly bytes: number;
  /** The size of all samples in one `encodeAll`, divided by their number. */
  readonly batchBytes: number;
}

/** A mode that cannot carry the samples exactly. It is not timed. */
export interface ModeFailure {
  /** The mode. */
  readonly mode: SerializationMode;
  /** The message of its first error. */
  readonly failure: string;
}

/** A {@link ModeComparison} as plain data. */
export interface ModeComparisonData {
  /** The name of the type. */
  readonly type: string;
  /** How many samples were used. */
  readonly samples: number;
  /** One for each mode. */
  readonly results: readonly (ModeFigures | ModeFailure)[];
}

type Figure = Exclude<keyof ModeFigures, 'mode' | 'serializer'>;

const COLUMN_TITLES: Record<Figure, string> = {
  encode: 'encode',
  decode: 'decode',
  roundTrip: 'round trip',
  batchRoundTrip: 'in batches',
  copy: 'copy',
  bytes: 'bytes',
  batchBytes: 'bytes in batches',
};

const PANEL_TITLES: Partial<Record<Figure, string>> = {
  roundTrip: 'Round trip, one record per call (ns)',
  batchRoundTrip: 'Round trip in batches (ns)',
  bytes: 'Size of one record (bytes)',
  batchBytes: 'Size in batches (bytes)',
};

/**
 * What {@link compareModes} found. `console.log` prints it as a table.
 *
 * @example
 * ```ts
 * const comparison = compareModes(Types.POJO('Point', { x: Types.INT }), [{ x: 1 }, { x: 2 }]);
 * console.log(comparison.toString());
 * fs.writeFileSync('modes.json', JSON.stringify(comparison.toJSON()));
 * fs.writeFileSync('modes.svg', comparison.toSVG());
 * ```
 * @see docs/comparing-modes.md
 */
export class ModeComparison implements ModeComparisonData {
  /** @internal */
  constructor(
    /** The name of the type. */
    readonly type: string,
    /** How many samples were used. */
    readonly samples: number,
    /** One for each mode. */
    readonly results: readonly (ModeFigures | ModeFailure)[],
  ) {}

  /** A table, followed by the reason for each mode that failed. */
  toString(): string {
    const columns: Column<ModeFigures>[] = [
      { title: 'mode', cell: (row) => row.mode },
      { title: 'serializer', cell: (row) => row.serializer },
      ...Object.entries(COLUMN_TITLES).map(([figure, title]) => ({
        title,
        isFigure: true,
        cell: (row: ModeFigures) => formatFigure(row[figure as Figure]),
      })),
    ];
    return [
      printable(`${this.heading()}. Nanoseconds and bytes per record.`),
      formatTable(columns, this.measured()),
      ...this.failures().map(printable),
    ].join('\n');
  }

  /** Plain data, which `JSON.stringify` uses too. */
  toJSON(): ModeComparisonData {
    return { type: this.type, samples: this.samples, results: this.results };
  }

  /** A standalone SVG document with bar charts of time and size. The best mode of each is highlighted. */
  toSVG(): string {
    const panels = Object.entries(PANEL_TITLES).map(([figure, title]) => {
      const bars = this.measured().map((row) => ({ label: row.mode, value: row[figure as Figure] }));
      const best = Math.min(...bars.map((bar) => bar.value));
      return { title, bars: bars.map((bar) => ({ ...bar, isHighlighted: bar.value === best })) };
    });
    return drawBarChart({
      title: this.heading(),
      notes: ['Per record. Shorter is better.', ...this.failures()],
      panels,
    });
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  private heading(): string {
    return `${this.type}, ${this.samples.toLocaleString('en-US')} ${this.samples === 1 ? 'sample' : 'samples'}`;
  }

  private measured(): ModeFigures[] {
    return this.results.filter((result) => 'serializer' in result);
  }

  private failures(): string[] {
    return this.results.flatMap((result) =>
      'failure' in result ? [`${result.mode} failed: ${result.failure}`] : [],
    );
  }
}
