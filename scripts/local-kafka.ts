// One Apache Kafka broker on loopback, from Kafka's jars alone. Its folder holds its settings, data and process id.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { kafkaClassPath } from './kafka-tools.js';
import { freePort, isListening, LOOPBACK } from './ports.js';

const CLUSTER_ID = 'ZHJleS10cmlhbC1rYWZrYQ';
const START_MILLIS = 120_000;
const STOP_MILLIS = 30_000;
/** The quick compiler alone starts sooner, and leaves the processors to the job. */
export const SMALL_JVM = ['-Xms48m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

export interface BrokerOptions {
  /** The default is any free one. */
  readonly port?: number;
  /** Its controller's port. The default is any free one. */
  readonly controllerPort?: number;
  /** More listeners, such as `SASL_SSL`, with their ports. */
  readonly listeners?: Readonly<Record<string, number>>;
  readonly settings?: Readonly<Record<string, string | number>>;
  /** More arguments for formatting the storage. */
  readonly format?: readonly string[];
}

export class LocalKafka {
  constructor(
    readonly directory: string,
    /** A detached broker outlives the terminal that started it. */
    private readonly detached = false,
  ) {}

  /** Starts an empty broker, and gives its address. */
  async start({
    port: wanted = 0,
    controllerPort = 0,
    listeners = {},
    settings = {},
    format = [],
  }: BrokerOptions = {}): Promise<string> {
    if (this.pid() !== undefined) throw new Error(`A broker is already running in ${this.directory}.`);
    const [port, controller] = [await freePort(wanted), await freePort(controllerPort)];
    const own = Object.entries({ PLAINTEXT: port, ...listeners }).map(
      ([name, at]) => `${name}://${LOOPBACK}:${at}`,
    );
    const all = {
      'process.roles': 'broker,controller',
      'node.id': 1,
      'controller.quorum.voters': `1@${LOOPBACK}:${controller}`,
      'controller.listener.names': 'CONTROLLER',
      listeners: [...own, `CONTROLLER://${LOOPBACK}:${controller}`].join(),
      'advertised.listeners': own.join(),
      'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL',
      'log.dirs': this.path('data'),
      'num.partitions': 3,
      'offsets.topic.replication.factor': 1,
      'offsets.topic.num.partitions': 1,
      'transaction.state.log.replication.factor': 1,
      'transaction.state.log.min.isr': 1,
      'transaction.state.log.num.partitions': 1,
      'group.initial.rebalance.delay.ms': 0,
      'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
      ...settings,
    };
    rmSync(this.path('data'), { recursive: true, force: true });
    mkdirSync(this.directory, { recursive: true });
    const lines = Object.entries(all).map(([key, value]) => `${key}=${value}\n`);
    writeFileSync(this.path('server.properties'), lines.join(''));
    const tool = [
      'kafka.tools.StorageTool',
      'format',
      '-t',
      CLUSTER_ID,
      '-c',
      this.path('server.properties'),
    ];
    execFileSync('java', [...SMALL_JVM, '-cp', kafkaClassPath(), ...tool, ...format], { stdio: 'pipe' });
    await this.resume();
    return `${LOOPBACK}:${port}`;
  }

  /** Starts a stopped broker again, with its data and its address. */
  async resume(): Promise<void> {
    const output = openSync(this.path('broker.log'), 'w');
    const program = ['-cp', kafkaClassPath(), 'kafka.Kafka', this.path('server.properties')];
    const java = spawn('java', [...SMALL_JVM, ...program], {
      stdio: ['ignore', output, output],
      detached: this.detached,
    });
    closeSync(output);
    await once(java, 'spawn');
    java.unref();
    writeFileSync(this.path('pid'), String(java.pid));
    const port = Number(
      /PLAINTEXT:\/\/[\d.]+:(\d+)/.exec(readFileSync(this.path('server.properties'), 'utf8'))![1],
    );
    const deadline = Date.now() + START_MILLIS;
    while (!(await isListening(port))) {
      if (java.exitCode !== null || Date.now() > deadline) {
        await this.stop();
        throw new Error(`The broker did not start. See ${this.path('broker.log')}.`);
      }
      await sleep(200);
    }
  }

  /** Runs an action while the broker takes connections and answers nothing, as in a long pause of its JVM. */
  async whileFrozen<Result>(action: () => Promise<Result>): Promise<Result> {
    const pid = this.pid()!;
    process.kill(pid, 'SIGSTOP');
    try {
      return await action();
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  }

  /** Gives whether it was running. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<boolean> {
    const pid = this.pid();
    if (pid === undefined) return false;
    process.kill(pid, signal);
    const deadline = Date.now() + STOP_MILLIS;
    while (this.pid() !== undefined && Date.now() < deadline) await sleep(100);
    if (this.pid() !== undefined) process.kill(pid, 'SIGKILL');
    return true;
  }

  /** A process id is ours only while its command names this folder, so one that was used again is left alone. */
  private pid(): number | undefined {
    if (!existsSync(this.path('pid'))) return undefined;
    const pid = readFileSync(this.path('pid'), 'utf8');
    const { stdout } = spawnSync('ps', ['-ww', '-o', 'args=', '-p', pid], { encoding: 'utf8' });
    return stdout.includes(this.path('server.properties')) ? Number(pid) : undefined;
  }

  private path(name: string): string {
    return join(this.directory, name);
  }
}
