import { createRequire } from 'node:module';
import { type } from 'arktype';
import test from 'ava';
import { JsonConverter, Types } from 'drey';
import { roundTrip } from '../serializers/modes.js';

// Their declarations are large, and no test needs them.
const mcp = createRequire(import.meta.url)('@modelcontextprotocol/sdk/types.js');
const { Schema } = await import(String('effect'));

test('every schema of the Model Context Protocol has a codec', (t) => {
  const schemas = Object.entries(mcp).filter(([, schema]) => '_zod' in Object(schema));
  t.true(schemas.length > 100);
  for (const [name, schema] of schemas) t.notThrows(() => Types.from(schema).createCodec(), name);
});

test('messages of the Model Context Protocol come back, and their JSON is what JSON.stringify writes', (t) => {
  const client = { name: 'client', version: '1' };
  const messages = [
    [
      mcp.JSONRPCMessageSchema,
      {
        jsonrpc: '2.0',
        id: '7',
        method: 'tools/call',
        params: { name: 'add', arguments: { terms: [1] }, _meta: { progressToken: '7', trace: 1 } },
      },
    ],
    [mcp.JSONRPCMessageSchema, { jsonrpc: '2.0', id: 7, result: { content: [] } }],
    [mcp.JSONRPCMessageSchema, { jsonrpc: '2.0', id: 7, error: { code: -32601, message: 'No such method' } }],
    [
      mcp.ClientRequestSchema,
      {
        method: 'initialize',
        params: {
          protocolVersion: '1',
          capabilities: { elicitation: {}, experimental: { a: { b: 1 } } },
          clientInfo: client,
        },
      },
    ],
    [
      mcp.ListToolsResultSchema,
      {
        tools: [
          {
            name: 'add',
            inputSchema: {
              type: 'object',
              properties: { terms: { type: 'array' } },
              additionalProperties: false,
            },
          },
        ],
      },
    ],
    [
      mcp.CallToolResultSchema,
      { content: [{ type: 'text', text: '3' }], structuredContent: { sum: 3 }, tookMillis: 2 },
    ],
  ];
  for (const [schema, message] of messages) {
    const [described, value] = [Types.from(schema), schema.parse(message)];
    const json = new JsonConverter(described);
    t.deepEqual(roundTrip(described.createCodec(), value), value);
    t.deepEqual(json.parse(JSON.stringify(value)), value);
    t.deepEqual(JSON.parse(json.stringify(value)), value);
  }
});

test("Effect's structs", (t) => {
  const struct = Schema.Struct({
    name: Schema.String,
    size: Schema.Number,
    tags: Schema.optional(Schema.Array(Schema.Literals(['a', 'b']))),
  });
  t.throws(() => Types.from(struct), { message: /Pass Schema\.toStandardJSONSchemaV1/ });
  const codec = Types.from(Schema.toStandardJSONSchemaV1(struct)).createCodec();
  for (const value of [
    { name: 'a', size: NaN },
    { name: 'b', size: 1, tags: ['b'] },
  ])
    t.deepEqual(roundTrip(codec, value), value);
});

test("ArkType's dates, bigints, predicates and morphs", (t) => {
  const schema = type({
    at: 'Date',
    id: 'bigint',
    name: type('string').narrow(Boolean),
    url: type('string').pipe((text) => new URL(text)),
  });
  const value = schema.assert({ at: new Date(0), id: 1n, name: 'a', url: 'https://example.com/' });
  t.deepEqual(roundTrip(Types.from(schema).createCodec(), value), value);
});
