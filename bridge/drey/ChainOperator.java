package drey;

import drey.Message.Type;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A chain's head. It runs the whole chain in a Node process, and tells that what Flink does. */
@SuppressWarnings("serial")
final class ChainOperator extends StateHolder implements BoundedOneInput {
    private static final int MAX_FRAMES_IN_NODE = 4;

    private final Plan plan;
    private final Plan.Chain chain;
    private final MailboxExecutor mailbox;
    private final Environment environment;
    private NodeTask node;
    private KeyedEntries keyedEntries;
    private int framesInNode;

    ChainOperator(StreamOperatorParameters<byte[]> parameters, Plan plan, Plan.Chain chain) {
        super(parameters, chain.operators.get(0).id);
        this.plan = plan;
        this.chain = chain;
        mailbox = parameters.getMailboxExecutor();
        environment = parameters.getContainingTask().getEnvironment();
    }

    @Override
    public void open() throws Exception {
        super.open();
        Path temporary = environment.getIOManager().getSpillingDirectories()[0].toPath();
        node = new NodeTask(plan.nodePath, JobFiles.unpack(getRuntimeContext(), temporary), this::onMessageWaiting);
        for (Plan.Operator operator : chain.operators) {
            for (byte[] state : holderOf(operator.id).restoredStates()) {
                node.send(new Message(Type.RESTORED_STATE, operator.id, state));
            }
        }
        if (chain.keyed) {
            keyedEntries = new KeyedEntries(getKeyedStateBackend());
            keyedEntries.readAll(chunk -> node.send(new Message(Type.RESTORED_KEYS, chunk)));
        }
        TaskInfo task = environment.getTaskInfo();
        Map<String, Number> placement = Map.of(
                "chain", chain.id,
                "subtask", task.getIndexOfThisSubtask(),
                "parallelism", task.getNumberOfParallelSubtasks(),
                "attempt", task.getAttemptNumber(),
                "restoredCheckpoint", ResultRelay.restoredCheckpoint(environment));
        call(new Message(Type.START, new ObjectMapper().writeValueAsString(placement)));
    }

    @Override
    public boolean hasKeyContext1() {
        return false;
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) throws Exception {
        while (framesInNode >= MAX_FRAMES_IN_NODE) handle(node.take());
        framesInNode++;
        node.send(new Message(Type.FRAME, record.getValue()));
        // Flink has counted the frame as one record.
        getMetricGroup().getIOMetricGroup().getNumRecordsInCounter().inc(Frames.recordsIn(record.getValue()) - 1);
    }

    /** Node works off its input, sends its output and its state, and then halts. */
    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        call(new Message(Type.BARRIER, checkpointId));
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
            throws Exception {
        SnapshotType type = options.getCheckpointType();
        boolean stopsJob = type.isSavepoint() && ((SavepointType) type).isSynchronous();
        if (!stopsJob) node.send(new Message(Type.RESUME));
        return super.snapshotState(checkpointId, timestamp, options, streams);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        call(new Message(Type.COMMIT, checkpointId));
    }

    @Override
    public void endInput() throws Exception {
        // Otherwise a savepoint is draining the job.
        boolean isComplete = ControlSource.countExhausted(getRuntimeContext(), 0) >= plan.awaitedSources;
        call(new Message(Type.END_OF_INPUT, isComplete ? 1 : 0));
    }

    @Override
    public void close() throws Exception {
        try {
            if (node != null) node.close(patience(plan.stuckMillis), patience(plan.closeMillis), this::addCounter);
        } catch (Exception error) {
            // Flink ends the whole TaskManager if a task that is already on its way out throws again.
            if (!getContainingTask().isFailing() && !getContainingTask().isCanceled()) throw error;
            LOG.warn("The Node process of {} did not close cleanly.", getOperatorName(), error);
        } finally {
            super.close();
        }
    }

    private void call(Message request) throws Exception {
        node.send(request);
        for (Message message = node.take(); message.type != Type.DONE; message = node.take()) handle(message);
    }

    /** Runs on the connection's thread. */
    private void onMessageWaiting() {
        try {
            // To stop with a savepoint, Flink first works off all other mail. That of a source would never end.
            mailbox.execute(MailboxExecutor.MailOptions.deferrable(), this::handleNext, "a message from Node");
        } catch (RejectedExecutionException closing) {
            // What is left is for close() to read.
        }
    }

    private void handleNext() throws Exception {
        Message message = node.poll();
        if (message != null) handle(message);
    }

    private void handle(Message message) throws Exception {
        switch (message.type) {
            case FRAME:
                emit(message.bytes);
                node.send(new Message(Type.FRAME_TAKEN));
                break;
            case FRAME_TAKEN:
                framesInNode--;
                break;
            case STATE:
                holderOf((int) message.number()).store(message.afterNumber());
                break;
            case FORGET_KEYS:
                keyedEntries.clear();
                break;
            case CHANGED_KEYS:
                keyedEntries.applyChanges(message.bytes);
                break;
            case EXHAUSTED:
                ControlSource.countExhausted(getRuntimeContext(), 1);
                break;
            case RESULTS:
                ResultRelay.deliver(environment, message.bytes);
                node.send(new Message(Type.RESULTS_TAKEN));
                break;
            default:
                throw message.toException();
        }
    }

    private void emit(byte[] frame) {
        output.collect(Frames.outputOf(Frames.edgeOf(frame)), new StreamRecord<>(frame));
        environment.getMetricGroup().getIOMetricGroup().getNumRecordsOutCounter().inc(Frames.recordsIn(frame) - 1);
    }

    private void addCounter(String name, double total) {
        getRuntimeContext().getDoubleCounter(name).add(total);
    }

    /** Flink ends the whole TaskManager if a cancelled task outlasts its timeout. */
    private long patience(long millis) {
        var configuration = environment.getTaskManagerInfo().getConfiguration();
        long timeout = configuration.get(TaskManagerOptions.TASK_CANCELLATION_TIMEOUT).toMillis();
        return timeout == 0 ? millis : Math.min(millis, timeout / 3);
    }
}
