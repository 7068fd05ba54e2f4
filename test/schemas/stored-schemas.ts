import { z } from 'zod';

const text = { type: 'string' };
const objectOrNull = ['object', 'null'];

/** Schemas with a value each. test/fixtures/schemas has what drey 0.2.0 wrote for them. */
export const STORED = {
  enums: [
    z.object({
      level: z.literal([1, 2]),
      state: z.enum({ InProgress: 'in_progress', Done: 'done' }),
      counts: z.map(z.literal([1, 2]), z.int()),
    }),
    { level: 2, state: 'in_progress', counts: new Map([[2, 5]]) },
  ],
  tagged: [z.union([z.object({ id: z.int() }), z.object({ id: z.string() })]), { id: '7' }],
  escaped: [
    z.object({ $value: z.string(), any: z.unknown() }),
    { $value: '#fff', any: { $value: 1, $class: 'a' } },
  ],
  closed: [
    {
      type: 'object',
      properties: { id: text, tags: { type: 'object', patternProperties: { '^x-': { enum: [1, 2] } } } },
      required: ['id'],
    },
    { id: 'a', tags: { 'x-a': 2 } },
  ],
  inherited: [
    {
      type: 'object',
      allOf: [{ properties: { a: text } }, { properties: { b: { const: 1 } }, required: ['b'] }],
    },
    { a: 'x', b: 1 },
  ],
  besideRecord: [z.object({ a: z.string() }).and(z.record(z.string(), z.unknown())), { a: 'x' }],
};

/** Their types have gained values that the schemas always admitted. */
export const WIDENED = {
  typeList: [
    { type: objectOrNull, properties: { a: text }, allOf: [{ type: objectOrNull, properties: { b: text } }] },
    { a: 'x', b: 'y' },
  ],
  untyped: [
    {
      properties: {
        rolls: { properties: { min: { type: 'integer' } }, oneOf: [{ type: 'integer' }, { type: 'object' }] },
      },
    },
    { rolls: { min: 1 } },
  ],
  scoped: [
    {
      properties: { customer: { $ref: 'urn:customer' } },
      $defs: {
        id: { type: 'integer' },
        customer: {
          $id: 'urn:customer',
          properties: { id: { $ref: '#/$defs/id' } },
          $defs: { id: { type: ['integer', 'string'] } },
        },
      },
    },
    { customer: { id: 7 } },
  ],
};
