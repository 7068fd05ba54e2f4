// What the output of `drey compile` imports. Programs do not import it themselves.
export * from '../../serializers/compiled/index.js';
