import { FileSource, TypeInformation, Types, field, type StreamExecutionEnvironment } from 'drey';

/** One row of the FAA Wildlife Strike Database. Fields match columns whatever their case, spaces and punctuation. */
export class Strike {
  @field(Types.STRING) airportName!: string;
  @field(Types.STRING) aircraftMakeModel!: string;
  @field(Types.STRING) effectAmountOfDamage!: string;
  @field(Types.DATE) flightDate!: Date;
  @field(Types.STRING) aircraftAirlineOperator!: string;
  @field(Types.STRING) originState!: string;
  @field(Types.STRING) phaseOfFlight!: string;
  @field(Types.STRING) wildlifeSize!: string;
  @field(Types.STRING) wildlifeSpecies!: string;
  @field(Types.STRING) timeOfDay!: string;
  @field(Types.LONG) costOther!: number;
  @field(Types.LONG) costRepair!: number;
  @field(Types.LONG) costTotal!: number;
  @field(Types.NULLABLE(Types.INT)) speedIasInKnots!: number | null;
}

export class StateTotal {
  @field(Types.STRING) readonly state: string;
  @field(Types.INT) readonly strikes: number;
  @field(Types.LONG) readonly cost: number;

  constructor(state: string, strikes: number, cost: number) {
    this.state = state;
    this.strikes = strikes;
    this.cost = cost;
  }

  plus(other: StateTotal): StateTotal {
    return new StateTotal(this.state, this.strikes + other.strikes, this.cost + other.cost);
  }
}

export const BIRD_STRIKES_FILE = new URL('./birdstrikes.csv', import.meta.url);

/** The configuration that selects each serializer. The job is the same in all three. */
export const MODES = {
  POJO: {},
  Avro: { 'pipeline.force-avro': true },
  generic: { 'pipeline.force-kryo': true },
};

export function strikesIn(file: string | URL): FileSource<Strike> {
  return FileSource.csv(file, TypeInformation.of(Strike));
}

/** Strikes and cost by state, the costliest first. */
export async function totalByState(
  env: StreamExecutionEnvironment,
  file: string | URL,
): Promise<StateTotal[]> {
  const runningTotals = env
    .fromSource(strikesIn(file))
    .rebalance()
    .map((strike) => new StateTotal(strike.originState, 1, strike.costTotal))
    .returns(TypeInformation.of(StateTotal))
    .keyBy((total) => total.state)
    .reduce((a, b) => a.plus(b));

  // A reduce emits after every record, so a state's last total is its final one.
  const totals = new Map<string, StateTotal>();
  for await (const total of runningTotals.executeAndCollect()) totals.set(total.state, total);
  return [...totals.values()].sort((a, b) => b.cost - a.cost || a.state.localeCompare(b.state, 'en'));
}
