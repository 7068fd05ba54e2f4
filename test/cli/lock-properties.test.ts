// `drey lock` judges a version whose code is gone. Here that code is at hand, to say whether the judgement is right.
import test from 'ava';
import { readSnapshot } from '../../serializers/evolution/index.js';
import { declarationsOf } from '../../src/tools/lock/declarations.js';
import { findUnreadable } from '../../src/tools/lock/earlier-versions.js';
import { reviewPreviousVersion } from '../../src/tools/lock/previous-version.js';
import { changed, describe, randomObject, randomSource } from '../serializers/changing-types.js';
import { codecSampleType } from '../serializers/codec-samples.js';
import { configFor, MODES } from '../serializers/modes.js';

function recordOf(codec) {
  const declarations = { nodes: declarationsOf(codec) };
  const version = { fingerprint: codec.fingerprint, snapshot: readSnapshot(codec.snapshot()), declarations };
  return JSON.parse(JSON.stringify(version));
}

test('along chains of random changes, it accepts what is declared and knows what old code reads', (t) => {
  const verdicts = { true: 0, false: 0 };
  for (let seed = 1; seed <= 150; seed++) {
    const random = randomSource(seed);
    const config = configFor(random.pick(MODES));
    let type = randomObject(random, 3);
    let codec = describe(type).createCodec({ config });
    const versions = [recordOf(codec)];
    while (versions.length < 5) {
      const change = changed(type, random);
      if (change.name.startsWith('careless')) break;
      const next = describe(change.type).createCodec({ config });
      const place = `seed ${seed}, version ${versions.length}: ${change.name}`;
      t.deepEqual(findUnreadable(next, versions), [], place);
      const oldCodeReads = codec.resolveCompatibility(next.snapshot()).verdict !== 'incompatible';
      const { refusals } = reviewPreviousVersion(versions.at(-1), readSnapshot(next.snapshot()));
      t.is(refusals.length === 0, oldCodeReads, `${place} ${refusals[0]?.reason}`);
      verdicts[oldCodeReads]++;
      [type, codec] = [change.type, next];
      versions.push(recordOf(next));
    }
  }
  t.true(verdicts.true > 50 && verdicts.false > 50);
});

test('every kind of type can be rebuilt from the lock file, in every mode', (t) => {
  for (const mode of MODES) {
    const version = recordOf(codecSampleType().createCodec({ config: configFor(mode) }));
    t.like(reviewPreviousVersion(version, version.snapshot), { refusals: [], doubt: undefined });
  }
});
