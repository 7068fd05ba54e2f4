// A keyed service with a transactional sink, for tests that deploy it several times.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RichMapFunction, StreamExecutionEnvironment, Types, ValueStateDescriptor } from 'drey';

/** Reads the lines of a file that grows for ever. */
export function logSource(path) {
  return {
    bounded: false,
    createSplits: () => [0],
    async *read(_split, position = 0, { signal }) {
      while (!signal.aborted) {
        const [start, lines] = [position, readFileSync(path, 'utf8').split('\n').slice(0, -1)];
        position = lines.length;
        yield { records: lines.slice(start), position, locate: (index) => `line ${start + index + 1}` };
        await sleep(5);
      }
    },
  };
}

/** Each transaction is a hidden file. As after a kill, closing a writer leaves its open transaction behind. */
export function transactionalSink(folder) {
  return {
    createWriter({ jobId, operatorId, subtaskIndex, parallelism }) {
      const prefix = `${jobId}-${operatorId}-`;
      for (const file of readdirSync(folder).filter((each) => each.startsWith(`.${prefix}`)))
        if (Number(file.split('-')[2]) % parallelism === subtaskIndex) rmSync(join(folder, file));
      let name;
      return {
        write(line) {
          name ??= `${prefix}${subtaskIndex}-${Math.random()}`;
          appendFileSync(join(folder, `.${name}`), `${line}\n`);
        },
        prepareCommit() {
          const prepared = name === undefined ? [] : [name];
          name = undefined;
          return prepared;
        },
      };
    },
    commit(names) {
      for (const name of names.filter((each) => !existsSync(join(folder, each))))
        renameSync(join(folder, `.${name}`), join(folder, name));
    },
  };
}

export class Count extends RichMapFunction {
  constructor(type = Types.INT, pod = 'pod') {
    super();
    Object.assign(this, { type, pod });
  }

  open() {
    this.count = this.getRuntimeContext().getState(new ValueStateDescriptor('count', this.type));
  }

  map(word) {
    this.count.update((this.count.value() ?? 0) + 1);
    return this.format(word, this.count.value());
  }

  format(word, count) {
    return `${word}${count}`;
  }
}

export class LoudCount extends Count {
  format(word, count) {
    return `${word.toUpperCase()}${count}`;
  }
}

export function createService(root, target = 'local') {
  const [input, output, checkpoints] = ['input', 'output', 'checkpoints'].map((name) => join(root, name));
  mkdirSync(output, { recursive: true });
  writeFileSync(input, '', { flag: 'a' });
  const linesIn = (isHidden) =>
    readdirSync(output)
      .filter((name) => name.startsWith('.') === isHidden)
      .flatMap((name) => readFileSync(join(output, name), 'utf8').split('\n').slice(0, -1))
      .sort();
  return {
    input,
    checkpoints,
    send: (...words) => appendFileSync(input, words.map((word) => `${word}\n`).join('')),
    committed: () => linesIn(false),
    uncommitted: () => linesIn(true),
    release({
      count = new Count(),
      uid = 'count',
      before = (words) => words,
      parallelism = 1,
      ...options
    } = {}) {
      const env = StreamExecutionEnvironment.getExecutionEnvironment({
        'execution.target': target,
        'parallelism.default': parallelism,
        'execution.checkpointing.dir': checkpoints,
        'execution.checkpointing.interval': 10,
        'restart-strategy.type': 'none',
        ...options,
      });
      const counts = before(env.fromSource(logSource(input)))
        .keyBy((word) => word)
        .map(count);
      (uid === null ? counts : counts.uid(uid)).sinkTo(transactionalSink(output));
      return env;
    },
  };
}
