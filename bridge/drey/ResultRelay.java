package drey;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.util.SerializedValue;

/**
 * Passes collected results from subtasks to the submitter, on the JobManager. A subtask waits until the submitter has
 * confirmed them, so there is nothing to checkpoint. The submitter drops what comes twice.
 */
final class ResultRelay implements OperatorCoordinator, CoordinationRequestHandler {
    static final String UID = "drey-results";

    private static final OperatorID ID = new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(UID));
    private static final String CONFIRMATION = "confirmed";
    private static final CoordinationResponse NOTHING = answerWith("", new byte[0]);
    private static final CoordinationResponse CONFIRMED = answerWith(CONFIRMATION, new byte[0]);
    /** Well below the time after which Flink gives up on a request. */
    private static final long WAIT_MILLIS = 1000;

    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private final Map<Integer, Integer> latestAttempts = new HashMap<>();
    private CompletableFuture<CoordinationResponse> fetch = new CompletableFuture<>();
    private volatile long restoredCheckpoint;

    /** Returns, on a TaskManager, when the submitter has the bytes. */
    static void deliver(Environment environment, byte[] bytes) throws Exception {
        Offer offer = new Offer(environment.getTaskInfo(), bytes);
        while (!ask(environment, offer).equals(CONFIRMATION)) {
            // The offer has lapsed, so it is made again.
        }
    }

    /** What the job last started from, or 0. Flink itself tells only the tasks that have state. */
    static long restoredCheckpoint(Environment environment) throws Exception {
        return Long.parseLong(ask(environment, Question.RESTORED_CHECKPOINT));
    }

    private static String ask(Environment environment, CoordinationRequest request) throws Exception {
        var gateway = environment.getOperatorCoordinatorEventGateway();
        var answer = gateway.sendRequestToCoordinator(ID, new SerializedValue<>(request)).get();
        return ((CollectCoordinationResponse) answer).getVersion();
    }

    /** Flink reads answers without the job's classes, so one of its own has to carry them. */
    private static CoordinationResponse answerWith(String label, byte[] bytes) {
        return new CollectCoordinationResponse(label, 0, List.of(bytes));
    }

    @Override
    public CompletableFuture<CoordinationResponse> handleCoordinationRequest(CoordinationRequest request) {
        if (request == Question.RESTORED_CHECKPOINT) {
            return CompletableFuture.completedFuture(answerWith(Long.toString(restoredCheckpoint), new byte[0]));
        }
        var answer = new CompletableFuture<CoordinationResponse>();
        if (request instanceof Offer) {
            accept((Offer) request, answer);
        } else {
            confirm(((Fetch) request).receipt);
            fetch = answer;
        }
        waiting.removeIf(each -> each.answer.isDone() || each.offer.attempt < latestAttempts.get(each.offer.subtask));
        if (!waiting.isEmpty() && !fetch.isDone()) fetch.complete(waiting.peek().toAnswer());
        return answer.completeOnTimeout(NOTHING, WAIT_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void accept(Offer offer, CompletableFuture<CoordinationResponse> answer) {
        latestAttempts.merge(offer.subtask, offer.attempt, Math::max);
        waiting.add(new Waiting(offer, answer));
    }

    private void confirm(byte[] receipt) {
        for (Waiting each : waiting) {
            if (Arrays.equals(each.receipt, receipt)) each.answer.complete(CONFIRMED);
        }
    }

    @Override
    public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    @Override
    public void resetToCheckpoint(long checkpointId, byte[] state) {
        subtaskReset(0, checkpointId);
    }

    @Override
    public void subtaskReset(int subtask, long checkpointId) {
        restoredCheckpoint = checkpointId == NO_CHECKPOINT ? 0 : checkpointId;
    }

    @Override
    public void start() {}

    @Override
    public void close() {}

    @Override
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

    @Override
    public void notifyCheckpointComplete(long checkpointId) {}

    @Override
    public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {}

    @Override
    public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

    private enum Question implements CoordinationRequest {
        RESTORED_CHECKPOINT
    }

    private static final class Offer implements CoordinationRequest {
        private static final long serialVersionUID = 1;

        final int subtask;
        final int attempt;
        final byte[] bytes;

        Offer(TaskInfo task, byte[] bytes) {
            subtask = task.getIndexOfThisSubtask();
            attempt = task.getAttemptNumber();
            this.bytes = bytes;
        }
    }

    private static final class Waiting {
        final Offer offer;
        final CompletableFuture<CoordinationResponse> answer;
        /** Goes ahead of the bytes, and comes back with the submitter's next request. */
        final byte[] receipt = new byte[8];

        Waiting(Offer offer, CompletableFuture<CoordinationResponse> answer) {
            this.offer = offer;
            this.answer = answer;
            ThreadLocalRandom.current().nextBytes(receipt);
        }

        CoordinationResponse toAnswer() {
            ByteBuffer bytes = ByteBuffer.allocate(receipt.length + offer.bytes.length).put(receipt).put(offer.bytes);
            return answerWith("", bytes.array());
        }
    }
}
