import test from 'ava';
import fc from 'fast-check';
import * as node from '../../serializers/core/platform/node.js';
import * as web from '../../serializers/core/platform/web.js';

const RUNS = { seed: 13, numRuns: 200 };
const anyText = fc.array(fc.integer({ min: 0, max: 0xffff })).map((units) => String.fromCharCode(...units));

test('the hosts have the same exports', (t) => {
  t.deepEqual(Object.keys(web), Object.keys(node));
});

test('the web host reads any bytes as Node does', (t) => {
  const check = (bytes) => {
    for (const encoding of ['utf8', 'latin1', 'hex', 'base64']) {
      const text = node.bytesToText(bytes, encoding);
      t.is(web.bytesToText(bytes, encoding), text);
      t.deepEqual(web.textToBytes(text, encoding), node.textToBytes(text, encoding));
    }
    for (const slice of ['utf8Slice', 'latin1Slice', 'ucs2Slice', 'base64Slice'])
      t.is(web[slice].call(bytes, 1, bytes.length), node[slice].call(bytes, 1, bytes.length));
    t.is(web.isUtf8(bytes), node.isUtf8(bytes));
    t.is(web.crc32(bytes), node.crc32(bytes));
    t.deepEqual(web.inflateRaw(node.deflateRaw(bytes), bytes.length), new Uint8Array(bytes));
    t.deepEqual(new Uint8Array(node.inflateRaw(web.deflateRaw(bytes), bytes.length)), new Uint8Array(bytes));
  };
  check(Buffer.from('\ufeff\ufffd'));
  check(Buffer.from('é😀'.repeat(20_000)));
  fc.assert(fc.property(fc.uint8Array({ minLength: 1 }), check), RUNS);
});

test('the web host writes any text as Node does', (t) => {
  const check = (text) => {
    for (const write of ['utf8Write', 'latin1Write', 'ucs2Write']) {
      const [expected, actual] = [node, web].map((host) => {
        const bytes = new Uint8Array(3 * text.length + 2);
        return [host[write].call(bytes, text, 1, 3 * text.length), bytes];
      });
      t.deepEqual(actual, expected);
    }
  };
  fc.assert(fc.property(anyText, check), RUNS);
});

test('both hosts refuse to inflate past a limit, or what is cut short', (t) => {
  const deflated = node.deflateRaw(new Uint8Array(100_000));
  for (const host of [node, web]) {
    t.throws(() => host.inflateRaw(deflated, 99_999));
    t.throws(() => host.inflateRaw(deflated.subarray(0, -3), 100_000));
  }
});
