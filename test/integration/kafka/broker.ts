import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { kafkaClassPath } from '../../../scripts/kafka-tools.js';
import { LocalKafka, SMALL_JVM } from '../../../scripts/local-kafka.js';
import { freePort } from '../../../scripts/ports.js';

/** A broker and Java's clients, for one file's tests, which must be serial. */
export class TestBroker extends LocalKafka {
  brokers = '';
  /** This broker, and the others of its cluster. */
  members = [this];
  #topics = 0;
  #peer;
  #answers;

  constructor(test, optionsOf = async () => ({}), size = 1) {
    super(mkdtempSync(join(tmpdir(), 'drey-kafka-')));
    for (let id = 2; id <= size; id++)
      this.members.push(new LocalKafka(join(this.directory, `broker-${id}`)));
    const killAll = () => Promise.all(this.members.map((member) => member.stop('SIGKILL')));
    test.before(async () => {
      const options = await optionsOf();
      const controllers = await Promise.all(this.members.map(() => freePort()));
      const voters = controllers.map((port, index) => `${index + 1}@127.0.0.1:${port}`).join();
      const starts = this.members.map((member, index) => {
        const settings = { ...options.settings, 'node.id': index + 1, 'controller.quorum.voters': voters };
        return member.start({ ...options, controllerPort: controllers[index], settings });
      });
      this.brokers = (await Promise.all(starts)).join();
      const program = ['-cp', kafkaClassPath(), join(import.meta.dirname, 'Peer.java'), this.brokers];
      this.#peer = spawn('java', [...SMALL_JVM, ...program], { stdio: ['pipe', 'pipe', 'ignore'] });
      this.#answers = createInterface(this.#peer.stdout)[Symbol.asyncIterator]();
    });
    test.after.always(async () => {
      this.#peer?.kill('SIGKILL');
      await killAll();
      rmSync(this.directory, { recursive: true, force: true });
    });
    // AVA ends a file that has timed out without running its hooks.
    process.on('exit', () => void killAll());
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  }

  async java(command, request = {}) {
    this.#peer.stdin.write(`${JSON.stringify({ do: command, ...request })}\n`);
    const { result, error } = JSON.parse((await this.#answers.next()).value);
    if (error !== undefined) throw new Error(error);
    return result;
  }

  /** A new topic, with messages from Java's producer. A string is a value. */
  async topic(partitions = 1, messages = [], options = {}) {
    const topic = `topic-${++this.#topics}`;
    await this.java('create', { topic, partitions, ...options });
    if (messages.length > 0) await this.produce(topic, messages, options);
    return topic;
  }

  produce(topic, messages, options = {}) {
    const whole = messages.map((each) => (typeof each === 'string' ? { value: each } : each));
    return this.java('produce', { topic, messages: whole, ...options });
  }

  /** What Java's consumer finds committed. */
  consume(topic) {
    return this.java('consume', { topic });
  }

  async values(topic) {
    return (await this.consume(topic)).map(({ value }) => value);
  }
}
