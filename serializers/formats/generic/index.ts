export { compileMemberOf, isExplicit } from './declared-type.js';
export { ObjectPlanner } from './object-planner.js';
export { createGenericCoder, genericFormat } from './generic-format.js';
