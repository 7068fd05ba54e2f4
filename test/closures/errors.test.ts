import { deserialize, serialize } from 'node:v8';
import test from 'ava';
import { describeError, reviveError } from '../../src/closures/errors.js';

class Order {
  id = 7;
}
class Rejected extends RangeError {
  override name = 'Rejected';
  code = 'E_REJECTED';
  order = new Order();
  #status = 422;
  get status() {
    return this.#status;
  }
}

const cross = (thrown: unknown, classes = [Order, Rejected]) =>
  reviveError(deserialize(serialize(describeError(thrown, classes))), classes);

test('an error keeps its class, name, message, code, cause and stack', (t) => {
  const error = new Rejected('no', { cause: new TypeError('why') });
  const revived = cross(error) as Rejected;
  t.true(revived instanceof Rejected && revived.cause instanceof TypeError && revived.order instanceof Order);
  t.like(revived, { name: 'Rejected', message: 'no', code: 'E_REJECTED', status: 422, stack: error.stack });
  t.is((revived.cause as Error).stack, (error.cause as Error).stack);
});

test('an error of a class that the job lacks becomes its nearest known class', (t) => {
  const revived = cross(new Rejected('no'), []);
  t.is(revived.constructor, RangeError);
  t.like(revived, { name: 'Rejected', code: 'E_REJECTED' });
});

test('aggregates, cycles and fields that cannot be cloned', (t) => {
  const error = Object.assign(new AggregateError([new Rejected('one')], 'many'), { retry() {} });
  error.cause = error;
  const revived = cross(error) as AggregateError;
  t.true(revived instanceof AggregateError && revived.errors[0] instanceof Rejected);
  t.like(revived, { cause: '[Circular]', retry: '[Function: retry]' });
});

test('a thrown value that is no error becomes the cause of one', (t) => {
  t.like(cross('stop'), { message: 'stop', cause: 'stop' });
  t.like(cross({ code: 1 }), { message: 'A function threw { code: 1 }', cause: { code: 1 } });
});
