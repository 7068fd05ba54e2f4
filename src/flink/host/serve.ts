import { connect } from 'node:net';
import { Worker } from 'node:worker_threads';
import { BridgeHost } from './bridge-host.js';
import { messageReader, messageSender } from './connection.js';

const READ_SIZE = 1 << 18;

// Standard input closes when the TaskManager ends. Only another thread notices while a function is stuck in a loop.
const LIFELINE = `
  const input = new (require('node:net').Socket)({ fd: 0, writable: false });
  input.on('close', () => process.kill(process.pid, 'SIGKILL')).resume();`;

/** Runs this process as one subtask of the TaskManager that started it. */
export function serveBridge(): void {
  const [host, port, token] = process.env.DREY_BRIDGE!.split(' ');
  delete process.env.DREY_BRIDGE;
  new Worker(LIFELINE, { eval: true, execArgv: [] });

  const read = messageReader((type, bytes) => bridgeHost.receive(type, bytes));
  const buffer = Buffer.allocUnsafe(READ_SIZE);
  const callback = (size: number): boolean => {
    read(buffer.subarray(0, size));
    return true;
  };
  const socket = connect({ host, port: Number(port), noDelay: true, onread: { buffer, callback } });
  socket.on('error', () => process.exit(1)).write(token);
  const bridgeHost: BridgeHost = new BridgeHost(messageSender(socket));
  process.on('uncaughtException', (error) => bridgeHost.fail(error));
}
