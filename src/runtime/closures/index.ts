export { pack, type Packed, type Root } from './send/pack.js';
export { unpack, type Unpacked } from './unpack.js';
