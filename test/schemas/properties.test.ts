import { deepStrictEqual, ok } from 'node:assert';
import Ajv from 'ajv/dist/2020.js';
import test from 'ava';
import { DeserializationError, JsonConverter, TypeDeclarationError, Types } from 'drey';
import fc from 'fast-check';
import { documentsFor, jsonSchemas } from './random-json-schemas.js';

const RUNS = 300;

const ajv = new Ajv({ strict: false });
// No schema here needs it, and with it Ajv's own code throws for some.
ajv.opts.unevaluated = false;

for (const [open, leastShare] of [
  [false, 0.85],
  [true, 0.95],
]) {
  test(`a valid document comes back equal and valid, or is refused clearly, with open: ${open}`, (t) => {
    const counts = { valid: 0, unchanged: 0 };
    const property = fc.property(jsonSchemas, fc.nat(), (schema, seed) => {
      const isValid = ajv.compile(schema);
      const documents = fc
        .sample(documentsFor(schema), { seed, numRuns: 20 })
        .filter((each) => isValid(each));
      counts.valid += documents.length;
      let type;
      try {
        type = Types.from(schema, { open });
      } catch (error) {
        return ok(error instanceof TypeDeclarationError && documents.length === 0, error);
      }
      const [json, codec] = [new JsonConverter(type), type.createCodec()];
      for (const text of documents.map((document) => JSON.stringify(document))) {
        let value;
        try {
          value = json.parse(text);
        } catch (error) {
          ok(error instanceof DeserializationError, error);
          continue;
        }
        const back = JSON.parse(json.stringify(codec.decode(codec.encode(value))));
        deepStrictEqual(back, JSON.parse(text));
        ok(isValid(back));
        counts.unchanged++;
      }
    });
    fc.assert(property, {
      seed: 1,
      numRuns: RUNS,
      includeErrorInReport: true,
    });
    t.true(counts.unchanged > 1000 && counts.unchanged > leastShare * counts.valid, JSON.stringify(counts));
  });
}
