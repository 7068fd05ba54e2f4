package drey;

import drey.Message.Type;
import java.nio.file.Path;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** A subtask's Node process as the task's thread sees it: messages in order, and an orderly end. */
final class NodeTask {
    private final BlockingQueue<Message> inbox = new ArrayBlockingQueue<>(256);
    private final NodeProcess process;
    private boolean isGone;
    private Exception failureWhileClosing;

    NodeTask(String nodePath, Path jobFiles, Runnable onMessageWaiting) throws Exception {
        process = new NodeProcess(nodePath, jobFiles, message -> {
            inbox.put(message);
            onMessageWaiting.run();
        });
    }

    void send(Message message) throws InterruptedException {
        process.send(message);
    }

    Message take() throws InterruptedException {
        return noted(inbox.take());
    }

    Message poll() {
        return noted(inbox.poll());
    }

    /** Lets the functions close, and then ends the process: by force, if it is stuck or takes too long. */
    void close(long stuckMillis, long closeMillis, BiConsumer<String, Double> onCounter) throws Exception {
        boolean hasClosed;
        try {
            process.sendLast(new Message(Type.CLOSE));
            hasClosed = await(Type.CLOSING, stuckMillis, onCounter) && await(Type.CLOSED, closeMillis, onCounter);
        } finally {
            process.kill();
        }
        if (failureWhileClosing != null) throw failureWhileClosing;
        if (!hasClosed) {
            throw new JobFailure(
                    "A Node process ended, or reached the cancellation timeout, before its functions had closed.");
        }
    }

    private boolean await(Type awaited, long millis, BiConsumer<String, Double> onCounter) throws Exception {
        long deadline = System.currentTimeMillis() + millis;
        while (!isGone) {
            Message message = noted(inbox.poll(deadline - System.currentTimeMillis(), TimeUnit.MILLISECONDS));
            if (message == null) return false;
            if (message.type == awaited) return true;
            if (message.type == Type.COUNTER) onCounter.accept(Message.text(message.afterNumber()), message.number());
            if (message.isFailure() && failureWhileClosing == null) failureWhileClosing = message.toException();
        }
        return false;
    }

    private Message noted(Message message) {
        isGone |= message != null && message.type == Type.GONE;
        return message;
    }
}
