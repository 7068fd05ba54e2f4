package drey;

import java.io.IOException;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichSourceFunction;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * The job's only Flink source. It emits nothing: it sends barriers to the chains that hold drey's sources, and ends
 * when all of those have. So the job fails over as a whole, and no checkpoint ever finds it partly finished.
 */
@SuppressWarnings("deprecation")
final class ControlSource extends RichSourceFunction<byte[]> {
    private static final long serialVersionUID = 1;
    private static final long FIRST_POLL_MILLIS = 50;
    private static final long LONGEST_POLL_MILLIS = 500;

    private final int awaitedSources;
    private volatile boolean isCancelled;

    ControlSource(int awaitedSources) {
        this.awaitedSources = awaitedSources;
    }

    /** Adds to the source subtasks that have read all their input in this attempt, and gives their number. */
    static int countExhausted(StreamingRuntimeContext context, int more) throws IOException {
        String name = "exhausted in attempt " + context.getTaskInfo().getAttemptNumber();
        return context.getGlobalAggregateManager().updateGlobalAggregate(name, more, new Sum());
    }

    @Override
    public void run(SourceContext<byte[]> output) throws Exception {
        var context = (StreamingRuntimeContext) getRuntimeContext();
        for (long millis = FIRST_POLL_MILLIS; !isCancelled && countExhausted(context, 0) < awaitedSources; millis++) {
            Thread.sleep(Math.min(millis, LONGEST_POLL_MILLIS));
        }
    }

    @Override
    public void cancel() {
        isCancelled = true;
    }

    private static final class Sum implements AggregateFunction<Integer, Integer, Integer> {
        private static final long serialVersionUID = 1;

        @Override
        public Integer createAccumulator() {
            return 0;
        }

        @Override
        public Integer add(Integer more, Integer total) {
            return total + more;
        }

        @Override
        public Integer getResult(Integer total) {
            return total;
        }

        @Override
        public Integer merge(Integer first, Integer second) {
            return first + second;
        }
    }
}
