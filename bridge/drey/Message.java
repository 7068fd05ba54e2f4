package drey;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** What the bridge and a Node process say to each other. src/flink/host/messages.ts describes each type. */
final class Message {
    enum Type {
        RESTORED_STATE,
        RESTORED_KEYS,
        START,
        FRAME,
        FRAME_TAKEN,
        BARRIER,
        END_OF_INPUT,
        RESUME,
        COMMIT,
        CLOSE,
        STATE,
        FORGET_KEYS,
        CHANGED_KEYS,
        EXHAUSTED,
        RESULTS,
        RESULTS_TAKEN,
        CLOSING,
        COUNTER,
        CLOSED,
        DONE,
        FAILURE,
        FINAL_FAILURE,
        /** Not from Node, but in place of its next message once the connection has ended. */
        GONE,
    }

    final Type type;
    final byte[] bytes;

    Message(Type type, byte[] bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    Message(Type type) {
        this(type, new byte[0]);
    }

    /** A number, followed by bytes. */
    Message(Type type, double number, byte[] rest) {
        this(type, ByteBuffer.allocate(Double.BYTES + rest.length).putDouble(number).put(rest).array());
    }

    Message(Type type, double number) {
        this(type, number, new byte[0]);
    }

    Message(Type type, String text) {
        this(type, text.getBytes(StandardCharsets.UTF_8));
    }

    double number() {
        return ByteBuffer.wrap(bytes).getDouble();
    }

    byte[] afterNumber() {
        return Arrays.copyOfRange(bytes, Double.BYTES, bytes.length);
    }

    boolean isFailure() {
        return type == Type.FAILURE || type == Type.FINAL_FAILURE || type == Type.GONE;
    }

    Exception toException() {
        if (!isFailure()) return new IllegalStateException("Node sent " + type + " out of turn.");
        Exception failure = new JobFailure(text(bytes));
        return type == Type.FINAL_FAILURE ? new SuppressRestartsException(failure) : failure;
    }

    static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
