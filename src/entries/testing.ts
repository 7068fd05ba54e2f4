/**
 * The contract that every serializer must meet, as checks for any test runner.
 *
 * @module drey/testing
 */
export * from '../testing/contract.js';
