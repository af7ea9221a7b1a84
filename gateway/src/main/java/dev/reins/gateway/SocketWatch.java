package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Run;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Sends each change of the runs that have some labels. A slow client gets only each run's latest state. */
final class SocketWatch implements AutoCloseable {
    private final SocketWriter writer;
    private final @Nullable JsonNode id;
    private final SequencedMap<String, Run> unsent = new LinkedHashMap<>();
    private final Runnable flush = this::flush;
    private final Runnable stop;

    SocketWatch(RunBoard board, SocketWriter writer, @Nullable JsonNode id, String tenant, Map<String, String> labels) {
        this.writer = writer;
        this.id = id;
        stop = board.watch(state -> {
            if (state.tenant().equals(tenant) && RunQuery.hasLabels(state.run(), labels)) {
                unsent.put(state.run().runId(), state.run());
                flush();
            }
        });
    }

    private void flush() {
        while (!unsent.isEmpty() && !writer.isFull(flush)) {
            writer.send(SocketWriter.frame("run", id)
                    .putPOJO("run", requireNonNull(unsent.pollFirstEntry()).getValue()));
        }
    }

    @Override
    public void close() {
        stop.run();
        unsent.clear();
    }
}
