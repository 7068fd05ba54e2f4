// Traces an operator's event time back to the input that holds it back.
import type { Flow, Step } from './flow.js';

/** A watermark that has stood still for this long is worth a warning. */
const STALLED_MILLIS = 5000;

/** What a keyed operator's event time waits for. */
export interface Wait {
  readonly step: Step;
  /** The source, or else the operator that assigns timestamps. */
  readonly input: Step;
  readonly split: string | undefined;
  /** Undefined if the input has none yet. */
  readonly watermark: number | undefined;
  /** Whether the input has a watermark strategy. */
  readonly hasStrategy: boolean;
  /** Whether nothing holds the operator back, since all its inputs are idle. */
  readonly isIdle: boolean;
  /** How long the watermark has stood still. */
  readonly stillMillis: number;
  readonly isStalled: boolean;
}

/** One for each operator that uses event time, until its input has ended. */
export function waitsIn(flow: Flow): Wait[] {
  return flow.steps
    .filter(({ usesEventTime, watermark }) => usesEventTime && watermark !== Infinity)
    .map((step) => {
      const origin = originOfWatermark(flow, step);
      const stillMillis = Date.now() - origin.watermarkMovedAt;
      const hasStrategy = origin.kind === 'timestamps';
      return {
        step,
        input: onlySourceOf(flow, origin) ?? origin,
        split: origin.slowestSplit,
        watermark: origin.watermark,
        hasStrategy,
        isIdle: origin.isIdle,
        stillMillis,
        isStalled: stillMillis >= STALLED_MILLIS && !origin.isIdle,
      };
    });
}

/** Follows the input with the lowest watermark, as far as the operator that makes it. */
function originOfWatermark(flow: Flow, step: Step): Step {
  if (step.kind === 'timestamps' || step.kind === 'source') return step;
  const inputs = inputsOf(flow, step).filter(({ watermark }) => watermark !== Infinity);
  const active = inputs.filter(({ isIdle }) => !isIdle);
  const candidates = active.length > 0 ? active : inputs;
  const watermarks = candidates.map(({ watermark }) => watermark ?? -Infinity);
  const slowest = candidates[watermarks.indexOf(Math.min(...watermarks))] as Step | undefined;
  return slowest === undefined ? step : originOfWatermark(flow, slowest);
}

/** Users name their sources, and seldom the operator that assigns timestamps. */
function onlySourceOf(flow: Flow, step: Step): Step | undefined {
  if (step.kind === 'source') return step;
  const inputs = inputsOf(flow, step);
  return inputs.length === 1 ? onlySourceOf(flow, inputs[0]) : undefined;
}

function inputsOf({ streams }: Flow, step: Step): Step[] {
  return streams.filter(({ to }) => to === step).map(({ from }) => from);
}
