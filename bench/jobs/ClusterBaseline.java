import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** FlinkBaseline's keyed job, for a cluster. Its argument is the number of records. */
public class ClusterBaseline {
    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
        env.fromSequence(1, Long.parseLong(args[0]))
                .map(new FlinkBaseline.ToEvent())
                .keyBy(new FlinkBaseline.ByUser())
                .reduce(new FlinkBaseline.Sum())
                .addSink(new FlinkBaseline.CountingSink());
        env.executeAsync("keyed, all Java");
    }
}
