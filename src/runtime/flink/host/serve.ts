import { connect } from 'node:net';
import { Worker } from 'node:worker_threads';
import { BridgeHost } from './bridge-host.js';
import { messageSender, receiveMessages } from './connection.js';

// Standard input closes when the TaskManager ends. Only another thread notices while a function is stuck in a loop.
const LIFELINE = `
  const input = new (require('node:net').Socket)({ fd: 0, writable: false });
  input.on('close', () => process.kill(process.pid, 'SIGKILL')).resume();`;

/** Runs this process as one subtask of the TaskManager that started it. */
export function serveBridge(): void {
  const [host, port, token] = process.env.DREY_BRIDGE!.split(' ');
  delete process.env.DREY_BRIDGE;
  new Worker(LIFELINE, { eval: true, execArgv: [] });

  const socket = connect({ host, port: Number(port), noDelay: true });
  socket.on('error', () => process.exit(1)).write(token);
  const bridgeHost = new BridgeHost(messageSender(socket));
  process.on('uncaughtException', (error) => bridgeHost.fail(error));
  receiveMessages(socket, (type, bytes) => bridgeHost.receive(type, bytes));
}
