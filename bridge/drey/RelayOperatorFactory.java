package drey;

import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** An operator that does nothing, since the ResultRelay must be the coordinator of one. */
final class RelayOperatorFactory extends AbstractStreamOperatorFactory<byte[]>
        implements OneInputStreamOperatorFactory<byte[], byte[]>, CoordinatedOperatorFactory<byte[]> {
    private static final long serialVersionUID = 1;

    @Override
    @SuppressWarnings("unchecked")
    public <T extends StreamOperator<byte[]>> T createStreamOperator(StreamOperatorParameters<byte[]> parameters) {
        OperatorID id = parameters.getStreamConfig().getOperatorID();
        parameters.getOperatorEventDispatcher().registerEventHandler(id, event -> {});
        return (T) new StateHolder(parameters, 0);
    }

    @Override
    public Class<StateHolder> getStreamOperatorClass(ClassLoader classLoader) {
        return StateHolder.class;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String operatorName, OperatorID id) {
        return new RelayProvider(id);
    }

    private static final class RelayProvider implements OperatorCoordinator.Provider {
        private static final long serialVersionUID = 1;

        private final OperatorID id;

        RelayProvider(OperatorID id) {
            this.id = id;
        }

        @Override
        public OperatorID getOperatorId() {
            return id;
        }

        @Override
        public OperatorCoordinator create(OperatorCoordinator.Context context) {
            return new ResultRelay();
        }
    }
}
