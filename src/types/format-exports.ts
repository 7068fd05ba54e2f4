export { JsonConverter, type JsonConverterOptions } from './json-converter.js';
