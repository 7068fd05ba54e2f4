import test from 'ava';
import { project } from './project.js';

test('under tsx, CommonJS gets the same classes as the chunks that a job loads later', async (t) => {
  const source = `import { CheckpointError, StreamExecutionEnvironment } from 'drey';
const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'execution.state-recovery.path': 'nowhere' });
env.setParallelism(1).fromElements(1).print();
env.execute().catch((error) => console.log(error instanceof CheckpointError));`;
  const { node } = project(t, { 'job.ts': source, 'job.cts': source }, 'commonjs');
  for (const file of ['job.ts', 'job.cts'])
    t.like(await node('--import', import.meta.resolve('tsx'), file).ended, { code: 0, stdout: 'true\n' });
});
