// The library reads its WebAssembly from a file beside it, which bundlers leave behind. So it is inlined.
import { Module, waitInitialized } from '../../../node_modules/@bokuweb/zstd-wasm/dist/web/module.js';
import wasm from '../../../node_modules/@bokuweb/zstd-wasm/dist/web/zstd.wasm';

export { compress } from '../../../node_modules/@bokuweb/zstd-wasm/dist/web/simple/compress.js';
export { decompress } from '../../../node_modules/@bokuweb/zstd-wasm/dist/web/simple/decompress.js';

export function init() {
  Module.init(Uint8Array.from(atob(wasm), (character) => character.charCodeAt(0)));
  return waitInitialized();
}
