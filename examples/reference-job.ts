// A rich function reads a global job parameter, on two worker threads.
import { Configuration, RichFilterFunction, StreamExecutionEnvironment } from 'drey';

class OverLimit extends RichFilterFunction<number> {
  private limit = 0;

  override open(): void {
    const parameters = this.getRuntimeContext()
      .getExecutionConfig()
      .getGlobalJobParameters() as Configuration;
    this.limit = parameters.getLong('limit', 0);
  }

  filter(value: number): boolean {
    return value > this.limit;
  }
}

const env = StreamExecutionEnvironment.getExecutionEnvironment();
env.setParallelism(2);
const conf = new Configuration();
conf.setLong('limit', 16);
env.getConfig().setGlobalJobParameters(conf);
env.generateSequence(1, 20).filter(new OverLimit()).print('JobParameters stream is ');
await env.execute('ParamTemplate');
