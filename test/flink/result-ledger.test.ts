import { deserialize } from 'node:v8';
import test from 'ava';
import fc from 'fast-check';
import { ResultSender } from '../../src/flink/host/result-sender.js';
import { ResultLedger } from '../../src/flink/submit/result-ledger.js';
import { range } from '../stream/helpers.js';

/** One attempt of a subtask, whose every packet arrives twice. */
function attempt(ledger, released, restoredCheckpoint) {
  const sender = new ResultSender((_type, packet) => {
    for (const copy of [packet, packet])
      released.push(...ledger.add(deserialize(copy)).map(({ count }) => count));
  }, 0);
  sender.mark('start', restoredCheckpoint);
  const send = sender.transport.connectProducer({ edge: 0, from: 0, to: 0 }, () => {});
  return { sender, emit: (count) => send({ kind: 'records', bytes: new Uint8Array(1), count }) };
}

test('each record is released once, and none that a restart repeats', (t) => {
  const steps = fc.array(fc.constantFrom('emit', 'emit', 'aborted', 'completed', 'unannounced', 'fail'), {
    size: 'medium',
  });
  const property = fc.property(steps, (history) => {
    const ledger = new ResultLedger(true);
    const released = [];
    let running = attempt(ledger, released, 0);
    let [emitted, checkpointId] = [0, 0];
    let stored = { emitted, checkpointId };
    for (const step of history) {
      if (step === 'emit') {
        running.emit(++emitted);
      } else if (step === 'fail') {
        emitted = stored.emitted;
        running = attempt(ledger, released, stored.checkpointId);
      } else {
        running.sender.mark('barrier', ++checkpointId);
        if (step !== 'aborted') stored = { emitted, checkpointId };
        if (step === 'completed') running.sender.mark('complete', checkpointId);
      }
      if (step === 'completed' || step === 'fail') t.deepEqual(released, range(1, stored.emitted));
    }
    running.sender.mark('barrier', checkpointId + 1);
    t.deepEqual([...released, ...ledger.finish().map(({ count }) => count)], range(1, emitted));
  });
  fc.assert(property, { seed: 7 });
});

test('without restarts, records are released at once, and a restart all the same is an error', (t) => {
  const ledger = new ResultLedger(false);
  const released = [];
  const running = attempt(ledger, released, 0);
  running.emit(1);
  running.sender.mark('barrier', 1);
  t.deepEqual(released, [1]);
  t.throws(() => attempt(ledger, released, 0), {
    message: 'The cluster restarted the job, which would repeat collected results. Turn restarts on.',
  });
});
