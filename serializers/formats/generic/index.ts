export { compileMemberOf, isExplicit } from './declared-type.js';
export { createGenericCoder, genericFormat } from './generic-format.js';
