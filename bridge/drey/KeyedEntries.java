package drey;

import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Flink's copy of the keyed state that Node works on. Flink's key is the hash of drey's, which puts both in the same
 * key group. src/flink/host/keyed-entries.ts has the layout of the chunks.
 */
final class KeyedEntries {
    private static final int CHUNK_SIZE = 1 << 18;

    private final MapStateDescriptor<String, byte[]> descriptor =
            new MapStateDescriptor<>("drey-keyed", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
    private final KeyedStateBackend<Integer> backend;

    KeyedEntries(KeyedStateBackend<Integer> backend) {
        this.backend = backend;
    }

    void readAll(ThrowingConsumer<byte[], Exception> onChunk) throws Exception {
        DataOutputSerializer chunk = new DataOutputSerializer(CHUNK_SIZE);
        forEachHash(entries -> {
            for (byte[] entry : entries.values()) {
                chunk.writeInt(entry.length);
                chunk.write(entry);
                if (chunk.length() < CHUNK_SIZE) continue;
                onChunk.accept(chunk.getCopyOfBuffer());
                chunk.clear();
            }
        });
        if (chunk.length() > 0) onChunk.accept(chunk.getCopyOfBuffer());
    }

    void clear() throws Exception {
        forEachHash(MapState::clear);
    }

    void applyChanges(byte[] chunk) throws Exception {
        MapState<String, byte[]> entries =
                backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
        DataInputDeserializer changes = new DataInputDeserializer(chunk);
        while (changes.available() > 0) {
            backend.setCurrentKey(changes.readInt());
            String key = StringValue.readString(changes);
            byte[] entry = new byte[changes.readInt()];
            changes.readFully(entry);
            if (entry.length == 0) entries.remove(key);
            else entries.put(key, entry);
        }
    }

    private void forEachHash(ThrowingConsumer<MapState<String, byte[]>, Exception> action) throws Exception {
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                descriptor,
                (hash, entries) -> action.accept(entries));
    }
}
