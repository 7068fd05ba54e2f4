export { dtoFormat, dtoJson } from './dto-format.js';
export { dtoMasks } from './dto-masks.js';
export { classNamedByType } from './dto-metadata.js';
