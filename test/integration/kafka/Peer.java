import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** Kafka's own clients, for tests: it answers each line of JSON with one. Bytes are text in Latin-1. */
public class Peer {
    static final ObjectMapper JSON = new ObjectMapper();
    static final Map<String, KafkaProducer<byte[], byte[]>> transactions = new HashMap<>();
    static String brokers;
    static Admin admin;

    public static void main(String[] arguments) throws Exception {
        brokers = arguments[0];
        admin = Admin.create(settings());
        var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = lines.readLine()) != null; ) {
            var answer = new HashMap<String, Object>();
            try {
                answer.put("result", serve(JSON.readTree(line)));
            } catch (Exception error) {
                answer.put("error", error.toString());
            }
            System.out.write(JSON.writeValueAsBytes(answer));
            System.out.println();
        }
        System.exit(0);
    }

    static Object serve(JsonNode request) throws Exception {
        String topic = request.path("topic").asText();
        int partitions = request.path("partitions").asInt(1);
        switch (request.get("do").asText()) {
            case "create":
                var created = new NewTopic(topic, partitions, (short) request.path("replicas").asInt(1));
                var configs = new HashMap<String, String>();
                if (request.has("uncleanOn")) {
                    var replicas = new ArrayList<Integer>();
                    for (JsonNode id : request.get("uncleanOn")) replicas.add(id.asInt());
                    created = new NewTopic(topic, Map.of(0, replicas));
                    configs.putAll(Map.of("unclean.leader.election.enable", "true", "min.insync.replicas", "1"));
                }
                if (request.has("timestamps")) configs.put("message.timestamp.type", request.get("timestamps").asText());
                if (request.has("maxBytes")) configs.put("max.message.bytes", request.get("maxBytes").asText());
                created.configs(configs);
                return admin.createTopics(List.of(created)).all().get();
            case "delete":
                return admin.deleteTopics(List.of(topic)).all().get();
            case "inSync":
                return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().stream()
                    .map(partition -> partition.isr().size()).toList();
            case "grow":
                return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
            case "trim":
                var before = RecordsToDelete.beforeOffset(request.get("offset").asLong());
                return admin.deleteRecords(Map.of(new TopicPartition(topic, 0), before)).all().get();
            case "offsets":
                var offsets = new TreeMap<String, Long>();
                admin.listConsumerGroupOffsets(request.get("group").asText()).partitionsToOffsetAndMetadata().get()
                    .forEach((partition, offset) -> offsets.put(partition.toString(), offset.offset()));
                return offsets;
            case "open":
                var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
                return admin.listTransactions(ongoing).all().get().stream().map(TransactionListing::transactionalId).toList();
            case "known":
                return admin.listTransactions().all().get().stream().map(TransactionListing::transactionalId).toList();
            case "produce":
                return produce(topic, request);
            default:
                return consume(topic);
        }
    }

    /** With a transaction's name, "then" is commit, abort, or absent to leave it open. */
    static Object produce(String topic, JsonNode request) {
        String id = request.path("transaction").textValue();
        var producer = transactions.remove(id);
        if (producer == null) {
            var settings = settings();
            settings.put("compression.type", request.path("compression").asText("none"));
            if (id != null) settings.put("transactional.id", id);
            producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            if (id != null) {
                producer.initTransactions();
                producer.beginTransaction();
            }
        }
        for (JsonNode message : request.path("messages")) {
            Integer partition = message.has("partition") ? message.get("partition").asInt() : null;
            Long time = message.has("timestamp") ? message.get("timestamp").asLong() : null;
            var record = new ProducerRecord<>(topic, partition, time, bytes(message.path("key")), bytes(message.path("value")));
            for (JsonNode header : message.path("headers")) record.headers().add(header.get(0).asText(), bytes(header.get(1)));
            producer.send(record);
        }
        producer.flush();
        String then = request.path("then").asText();
        if (then.equals("commit")) producer.commitTransaction();
        if (then.equals("abort")) producer.abortTransaction();
        if (id != null && then.isEmpty()) transactions.put(id, producer);
        else producer.close();
        return null;
    }

    /** All that is committed, once no transaction is open in the topic. */
    static Object consume(String topic) throws Exception {
        var settings = settings();
        settings.put("isolation.level", "read_committed");
        settings.put("fetch.max.wait.ms", 20);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            var ends = new HashMap<TopicPartition, OffsetSpec>();
            for (var info : consumer.partitionsFor(topic)) ends.put(new TopicPartition(topic, info.partition()), OffsetSpec.latest());
            consumer.assign(ends.keySet());
            consumer.seekToBeginning(ends.keySet());
            var found = new ArrayList<Object>();
            long deadline = System.currentTimeMillis() + 60_000;
            for (var end : admin.listOffsets(ends).all().get().entrySet()) {
                while (consumer.position(end.getKey()) < end.getValue().offset()) {
                    if (System.currentTimeMillis() > deadline) throw new IllegalStateException("A transaction is still open");
                    for (var record : consumer.poll(Duration.ofMillis(20))) found.add(describe(record));
                }
            }
            return found;
        }
    }

    static Object describe(ConsumerRecord<byte[], byte[]> record) {
        var headers = new ArrayList<Object>();
        for (var header : record.headers()) headers.add(Arrays.asList(header.key(), text(header.value())));
        var message = new HashMap<String, Object>(Map.of("partition", record.partition(), "timestamp", record.timestamp(), "headers", headers));
        message.put("key", text(record.key()));
        message.put("value", text(record.value()));
        return message;
    }

    static Map<String, Object> settings() {
        return new HashMap<>(Map.of("bootstrap.servers", brokers));
    }

    static byte[] bytes(JsonNode text) {
        return text.isTextual() ? text.asText().getBytes(StandardCharsets.ISO_8859_1) : null;
    }

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
