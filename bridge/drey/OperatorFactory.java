package drey;

import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Makes the Flink operator for one of drey's. Flink then chains them as drey does. */
final class OperatorFactory extends AbstractStreamOperatorFactory<byte[]>
        implements OneInputStreamOperatorFactory<byte[], byte[]> {
    private static final long serialVersionUID = 1;

    private final Plan plan;
    private final Plan.Chain chain;
    private final int operatorId;

    OperatorFactory(Plan plan, Plan.Chain chain, Plan.Operator operator) {
        this.plan = plan;
        this.chain = chain;
        this.operatorId = operator.id;
        setChainingStrategy(isHead() ? ChainingStrategy.HEAD : ChainingStrategy.ALWAYS);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends StreamOperator<byte[]>> T createStreamOperator(StreamOperatorParameters<byte[]> parameters) {
        return (T) (isHead() ? new ChainOperator(parameters, plan, chain) : new StateHolder(parameters, operatorId));
    }

    @Override
    public Class<? extends StateHolder> getStreamOperatorClass(ClassLoader classLoader) {
        return isHead() ? ChainOperator.class : StateHolder.class;
    }

    private boolean isHead() {
        return chain.operators.get(0).id == operatorId;
    }
}
