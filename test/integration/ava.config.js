import base from '../../ava.config.js';

export default { ...base, files: ['test/integration/**/*.test.ts'], concurrency: 1, timeout: '15m' };
