export { EMPTY_LOCK, type Export, type LockedType, reviewLock } from './lock-file.js';
