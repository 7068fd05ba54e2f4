import { ExecutionConfig } from 'drey';

export const MODES = ['pojo', 'avro', 'generic'];

export const configFor = (mode) =>
  new ExecutionConfig({ 'pipeline.force-avro': mode === 'avro', 'pipeline.force-kryo': mode === 'generic' });

export const roundTrip = (serializer, value) => serializer.decode(serializer.encode(value));

export const hexOf = (bytes) => Buffer.from(bytes).toString('hex');
