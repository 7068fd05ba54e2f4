package drey;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.StreamSource;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;

/** Builds the Flink job of the plan in this jar, and submits it. */
@SuppressWarnings("deprecation")
public final class Main {
    private final Plan plan;
    private final DataStream<byte[]> control;
    /** By chain id. */
    private final List<SingleOutputStreamOperator<byte[]>> heads = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        Plan plan;
        try (InputStream json = Main.class.getResourceAsStream("/drey-plan.json")) {
            plan = new ObjectMapper().readValue(json, Plan.class);
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.getConfig().setGlobalJobParameters(Configuration.fromMap(plan.parameters));
        plan.chains.forEach(new Main(env, plan)::addChain);
        env.executeAsync(plan.name);
    }

    private Main(StreamExecutionEnvironment env, Plan plan) {
        this.plan = plan;
        var source = new StreamSource<>(new ControlSource(plan.awaitedSources));
        control = new DataStreamSource<>(env, Frames.TYPE, source, false, "drey control", Boundedness.BOUNDED)
                .uid("drey-control")
                .transform("results", Frames.TYPE, new RelayOperatorFactory())
                .uid(ResultRelay.UID)
                .setParallelism(1);
    }

    private void addChain(Plan.Chain chain) {
        SingleOutputStreamOperator<byte[]> last = null;
        for (Plan.Operator operator : chain.operators) {
            boolean isHead = last == null;
            last = (isHead ? inputOf(chain) : last)
                    .transform(operator.name, Frames.TYPE, new OperatorFactory(plan, chain, operator))
                    .uid(operator.uid)
                    .setDescription(operator.name + " (uid " + operator.uid + ")")
                    .setParallelism(chain.parallelism);
            if (isHead) heads.add(last);
        }
        if (chain.keyed) addKeyedBackend(heads.get(chain.id));
    }

    private DataStream<byte[]> inputOf(Plan.Chain chain) {
        return plan.edges.stream()
                .filter(edge -> edge.to == chain.id)
                .<DataStream<byte[]>>map(edge -> heads.get(edge.from).getSideOutput(Frames.outputOf(edge.id)))
                .reduce((first, second) -> first.union(second))
                .map(frames -> frames.partitionCustom((subtask, count) -> subtask, Frames.RECEIVER))
                .orElseGet(control::broadcast);
    }

    /** A frame holds many keys, so it is routed by subtask, and ChainOperator never asks the selector. */
    private static void addKeyedBackend(DataStream<byte[]> head) {
        var transformation = (OneInputTransformation<?, ?>) head.getTransformation();
        transformation.setStateKeyType(Types.INT);
        transformation.setStateKeySelector(frame -> 0);
    }
}
