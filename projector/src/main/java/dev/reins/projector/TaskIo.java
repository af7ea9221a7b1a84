package dev.reins.projector;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Streams task's store and output topics. Values are JSON, and a key's prefix tells its type. */
public final class TaskIo {
    private static final Duration SOON = Duration.ofMillis(100);

    private final ProcessorContext<byte[], byte[]> context;
    private final KeyValueStore<String, byte @Nullable []> store;
    private final List<Cancellable> timers = new ArrayList<>();

    public TaskIo(ProcessorContext<byte[], byte[]> context, String storeName) {
        this.context = context;
        this.store = context.getStateStore(storeName);
    }

    public void every(Duration interval, Runnable work) {
        timers.add(context.schedule(interval, PunctuationType.WALL_CLOCK_TIME, _ -> work.run()));
    }

    /** Streams keeps a task's timers when it starts the task again, as it does after a commit that timed out. */
    public void stopTimers() {
        timers.forEach(Cancellable::cancel);
        CommitPoint.ofThisThread().closed(this);
    }

    public Instant now() {
        return Instant.ofEpochMilli(context.currentSystemTimeMs());
    }

    /** Someone may be waiting for the record, so the transaction is committed without waiting for its interval. */
    public void send(Topic topic, @Nullable RunKey key, byte @Nullable [] value) {
        sendKeyed(topic, key == null ? null : key.bytes(), value);
    }

    public void sendKeyed(Topic topic, byte @Nullable [] key, byte @Nullable [] value) {
        sendUnhurried(topic, key, value);
        hurry();
    }

    /** Nobody's next step depends on the record, so it waits a moment for a commit that it can share. */
    public void sendSoon(Topic topic, RunKey key, byte[] value, Headers headers) {
        context.forward(new Record<>(key.bytes(), value, context.currentSystemTimeMs(), headers), topic.name());
        CommitPoint.ofThisThread()
                .remind(this, () -> context.schedule(SOON, PunctuationType.WALL_CLOCK_TIME, _ -> hurry()));
    }

    /** Commits all that has been sent, at the end of this batch. */
    public void hurry() {
        if (CommitPoint.ofThisThread().want()) {
            context.commit();
        }
    }

    /** Call after each input record. */
    public void processed() {
        if (CommitPoint.ofThisThread().processedOne()) {
            context.commit();
        }
    }

    /** For records that can wait a second, or are too many to commit one by one. */
    public void sendUnhurried(Topic topic, byte @Nullable [] key, byte @Nullable [] value) {
        context.forward(new Record<>(key, value, context.currentSystemTimeMs()), topic.name());
    }

    public <T> Optional<T> get(String key, Class<T> type) {
        return Optional.ofNullable(getBytes(key)).map(value -> Json.read(value, type));
    }

    /** Null deletes. */
    public void put(String key, @Nullable Object value) {
        putBytes(key, value == null ? null : Json.bytes(value));
    }

    public byte @Nullable [] getBytes(String key) {
        return store.get(key);
    }

    public void putBytes(String key, byte @Nullable [] value) {
        store.put(key, value);
    }

    public <T> List<T> all(String prefix, Class<T> type) {
        List<T> values = new ArrayList<>();
        try (KeyValueIterator<String, byte @Nullable []> entries =
                store.prefixScan(prefix, Serdes.String().serializer())) {
            entries.forEachRemaining((KeyValue<String, byte @Nullable []> entry) ->
                    values.add(Json.read(requireNonNull(entry.value), type)));
        }
        return values;
    }
}
