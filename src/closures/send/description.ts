import type { Form, Part, Reference } from '../graph.js';

export interface PartValue extends Part {
  readonly value: unknown;
}

export type OwnProperty = readonly [key: string | symbol, descriptor: PropertyDescriptor];

/** One value taken apart. The values that it holds are described in their turn. */
export interface Description {
  readonly form: Form;
  readonly parts?: readonly PartValue[];
  readonly properties?: readonly OwnProperty[];
  readonly privateFields?: readonly (readonly [name: string, value: unknown])[];
  readonly elements?: Iterable<unknown>;
  readonly isExtensible?: boolean;
}

/** Stands in the graph for something that exists only on the worker. */
export class StandIn {
  constructor(readonly description: Description) {}
}

export function part(role: Part['role'], value: unknown, name = ''): PartValue {
  return { role, name, value };
}

/** Has the worker call `target[method](...parameters)` and take the result. */
export function recipe(target: unknown, method: string, parameters: readonly unknown[]): Description {
  return { form: { kind: 'recipe', method }, elements: [target, ...parameters] };
}

export function referenceStandIn(reference: Reference): StandIn {
  return new StandIn({ form: { kind: 'reference', reference } });
}

export function ownProperties(target: object): OwnProperty[] {
  return Reflect.ownKeys(target).map((key) => [key, Object.getOwnPropertyDescriptor(target, key)!]);
}

export const CREATE_ON_WORKER = "Create it in a rich function's open(), or with perWorker(() => ...).";

/** Why the value being described cannot travel. The walk adds the path to it. */
export class Refusal {
  constructor(
    readonly reason: string,
    readonly remedy: string = CREATE_ON_WORKER,
    /** It is an open resource, such as a socket. */
    readonly isLive = false,
  ) {}
}

/** Thrown when the function that is being described assigns to this captured variable. */
export class LostAssignment {
  constructor(readonly variable: string) {}
}
