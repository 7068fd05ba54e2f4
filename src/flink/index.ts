export { serveBridge } from './host/serve.js';
