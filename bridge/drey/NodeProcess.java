package drey;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A Node process and the loopback connection to it. Its output is the TaskManager's. Nothing is written to its
 * standard input, which closes when this JVM ends, however it does; the process then ends itself.
 */
final class NodeProcess {
    private static final String ENTRY = "node_modules/drey/dist/flink-task.js";
    private static final Message.Type[] TYPES = Message.Type.values();
    private static final int BUFFER_SIZE = 1 << 17;
    private static final int ACCEPT_MILLIS = 100;
    private static final int GREETING_MILLIS = 10_000;

    /** A thread of its own does the writing, as a write to a stuck process could not be interrupted. */
    private final BlockingQueue<Message> unsent = new ArrayBlockingQueue<>(64);
    private final List<Thread> threads;
    private final ThrowingConsumer<Message, InterruptedException> onMessage;
    private final Process process;
    private Socket socket;

    NodeProcess(String nodePath, Path jobFiles, ThrowingConsumer<Message, InterruptedException> onMessage)
            throws Exception {
        this.onMessage = onMessage;
        String token = UUID.randomUUID().toString();
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            var builder = new ProcessBuilder(nodePath, jobFiles.resolve(ENTRY).toString());
            String address = server.getInetAddress().getHostAddress() + " " + server.getLocalPort();
            builder.environment().put("DREY_BRIDGE", address + " " + token);
            process = launch(builder.redirectOutput(Redirect.INHERIT).redirectError(Redirect.INHERIT), nodePath);
            try {
                socket = accept(server, token.getBytes(StandardCharsets.US_ASCII), nodePath);
            } finally {
                if (socket == null) process.destroyForcibly();
            }
        }
        threads = List.of(startThread("drey writer", this::writeAll), startThread("drey reader", this::readAll));
    }

    void send(Message message) throws InterruptedException {
        unsent.put(message);
    }

    /** Drops what has not been sent yet. */
    void sendLast(Message message) {
        unsent.clear();
        unsent.add(message);
    }

    void kill() throws Exception {
        threads.forEach(Thread::interrupt);
        process.destroyForcibly();
        socket.close();
        process.waitFor();
    }

    private static Process launch(ProcessBuilder builder, String nodePath) {
        try {
            return builder.start();
        } catch (IOException error) {
            throw cannotRun(nodePath, error.getMessage());
        }
    }

    private Socket accept(ServerSocket server, byte[] token, String nodePath) throws Exception {
        server.setSoTimeout(ACCEPT_MILLIS);
        while (process.isAlive()) {
            if (Thread.interrupted()) throw new InterruptedException();
            try {
                Socket candidate = server.accept();
                if (greetsWith(candidate, token)) return candidate;
                candidate.close();
            } catch (SocketTimeoutException stillStarting) {
                // Look at the process again.
            }
        }
        // Above 128, a signal ended it, which another attempt may escape.
        if (process.exitValue() > 128) throw new JobFailure(describeExit());
        throw cannotRun(nodePath, "it exited with code " + process.exitValue() + "; see the TaskManager's stderr");
    }

    private static boolean greetsWith(Socket candidate, byte[] token) {
        try {
            candidate.setSoTimeout(GREETING_MILLIS);
            byte[] greeting = candidate.getInputStream().readNBytes(token.length);
            candidate.setSoTimeout(0);
            candidate.setTcpNoDelay(true);
            return MessageDigest.isEqual(token, greeting);
        } catch (IOException error) {
            return false;
        }
    }

    private static RuntimeException cannotRun(String nodePath, String reason) {
        return new SuppressRestartsException(new JobFailure(
                "A TaskManager cannot run \"" + nodePath + "\" (" + reason + "). Install Node.js 20.19 or later on "
                        + "every TaskManager, and set drey.cluster.node-path if it is not on their PATH."));
    }

    private static Thread startThread(String name, ThrowingRunnable<InterruptedException> work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException killed) {
                // That is how the work ends.
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void writeAll() throws InterruptedException {
        try {
            var output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), BUFFER_SIZE));
            while (true) {
                Message message = unsent.take();
                output.writeByte(message.type.ordinal());
                output.writeInt(message.bytes.length);
                output.write(message.bytes);
                if (unsent.isEmpty()) output.flush();
            }
        } catch (IOException ended) {
            // The reader reports it. Until then, `send` must not block.
            while (true) unsent.take();
        }
    }

    private void readAll() throws InterruptedException {
        try {
            var input = new DataInputStream(new BufferedInputStream(socket.getInputStream(), BUFFER_SIZE));
            while (true) {
                Message.Type type = TYPES[input.readUnsignedByte()];
                byte[] bytes = new byte[input.readInt()];
                input.readFully(bytes);
                onMessage.accept(new Message(type, bytes));
            }
        } catch (IOException ended) {
            process.waitFor(1, TimeUnit.SECONDS);
            onMessage.accept(new Message(Message.Type.GONE, describeExit()));
        } catch (RuntimeException | OutOfMemoryError error) {
            onMessage.accept(new Message(Message.Type.GONE, "A TaskManager cannot take Node's message: " + error));
        }
    }

    private String describeExit() {
        String ending = process.isAlive() ? "closed its connection" : "exited with code " + process.exitValue();
        return "A Node process " + ending + " while the job was running. It was killed, ran out of memory, "
                + "or a function called process.exit().";
    }
}
