package drey;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Keeps one drey operator's unkeyed state under that operator's uid, so that a savepoint fits however the job is
 * chained. The operator itself runs in the Node process of the chain's head.
 */
@SuppressWarnings("serial")
class StateHolder extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final String STATE_NAME = "drey-unkeyed";
    /** By task and operator id. Flink gives chained operators no way to find each other. */
    private static final Map<List<Object>, StateHolder> HOLDERS = new ConcurrentHashMap<>();

    private final int operatorId;

    StateHolder(StreamOperatorParameters<byte[]> parameters, int operatorId) {
        super(parameters);
        this.operatorId = operatorId;
    }

    /** Flink opens a chain from its tail, so the head finds all the others. */
    @Override
    public void open() throws Exception {
        HOLDERS.put(keyOf(operatorId), this);
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) throws Exception {
        throw new IllegalStateException("Frames go to a chain's head only.");
    }

    @Override
    public void close() throws Exception {
        HOLDERS.remove(keyOf(operatorId));
        super.close();
    }

    final StateHolder holderOf(int chainedOperatorId) {
        return HOLDERS.get(keyOf(chainedOperatorId));
    }

    /** What every earlier subtask stored. */
    final Iterable<byte[]> restoredStates() throws Exception {
        return hasState() ? state().get() : List.of();
    }

    /** No bytes mean no state. An operator that never had any can be left out of a later job. */
    final void store(byte[] bytes) throws Exception {
        if (bytes.length > 0) state().update(List.of(bytes));
        else if (hasState()) state().clear();
    }

    private boolean hasState() {
        return getOperatorStateBackend().getRegisteredStateNames().contains(STATE_NAME);
    }

    private ListState<byte[]> state() throws Exception {
        var descriptor = new ListStateDescriptor<>(STATE_NAME, BytePrimitiveArraySerializer.INSTANCE);
        return getOperatorStateBackend().getUnionListState(descriptor);
    }

    private List<Object> keyOf(int id) {
        return List.of(getContainingTask(), id);
    }
}
