import { serveBridge } from '../flink/index.js';

serveBridge();
