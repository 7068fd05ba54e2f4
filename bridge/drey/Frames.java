package drey;

import java.nio.ByteBuffer;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.util.OutputTag;

/** Flink's records are drey's frames: batches for one subtask. src/flink/host/frame-codec.ts has the layout. */
final class Frames {
    static final TypeInformation<byte[]> TYPE = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    static final KeySelector<byte[], Integer> RECEIVER = frame -> ByteBuffer.wrap(frame).getInt(4);

    private Frames() {}

    static int edgeOf(byte[] frame) {
        return ByteBuffer.wrap(frame).getInt(0);
    }

    static int recordsIn(byte[] frame) {
        return ByteBuffer.wrap(frame).getInt(8);
    }

    static OutputTag<byte[]> outputOf(int edge) {
        return new OutputTag<>("edge " + edge, TYPE);
    }
}
