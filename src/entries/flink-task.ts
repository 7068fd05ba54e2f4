import { serveBridge } from '../runtime/flink/host/serve.js';

serveBridge();
