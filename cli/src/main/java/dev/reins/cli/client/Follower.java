package dev.reins.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Delivers each entry of a run once and in order, across dropped connections and restarts of the server. */
public final class Follower {
    private static final Duration RECONNECT_PATIENCE = Duration.ofSeconds(90);
    /** A quiet connection that lasts this long has ended the outage before it. */
    private static final Duration STEADY = Duration.ofSeconds(15);

    private final Api api;
    private final String runId;
    private final Consumer<String> notices;
    private final UnaryOperator<String> commandLine;
    private long position;
    private @Nullable Patience outage;
    private boolean saidLost;

    public Follower(Api api, String runId, long after, Consumer<String> notices, UnaryOperator<String> commandLine) {
        this.commandLine = commandLine;
        this.api = api;
        this.runId = runId;
        this.position = after;
        this.notices = notices;
    }

    /** Hands over each frame's array of entries, and returns the final run. */
    public JsonNode follow(Consumer<JsonNode> reader) throws InterruptedException {
        while (true) {
            try (JournalSocket socket = api.attach(runId, position)) {
                if (saidLost) {
                    saidLost = false;
                    notices.accept("Reconnected.");
                }
                return read(socket, reader);
            } catch (Refusal refusal) {
                if (!Api.mayPass(refusal)) {
                    throw refusal;
                }
                pauseOrGiveUp(refusal);
            }
        }
    }

    private JsonNode read(JournalSocket socket, Consumer<JsonNode> reader) throws InterruptedException {
        long opened = System.nanoTime();
        long start = position;
        try {
            while (true) {
                JsonNode frame = socket.next();
                switch (frame.path("type").asText()) {
                    case "entries" -> {
                        JsonNode entries = frame.path("entries");
                        reader.accept(entries);
                        position = entries.path(entries.size() - 1).path("seq").asLong(position);
                    }
                    case "end" -> {
                        return frame.path("run");
                    }
                    case "error" ->
                        throw Api.refusal(
                                frame.path("code").asText(),
                                frame.path("message").asText());
                    default -> {}
                }
            }
        } finally {
            if (position > start || System.nanoTime() - opened > STEADY.toNanos()) {
                outage = null;
            }
        }
    }

    private void pauseOrGiveUp(Refusal why) throws InterruptedException {
        if (outage == null) {
            outage = new Patience(RECONNECT_PATIENCE);
            saidLost = true;
            notices.accept("%s Trying again for %d s.".formatted(why.getMessage(), RECONNECT_PATIENCE.toSeconds()));
        }
        if (!outage.pause()) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "%s The run is not affected; then go on with `%s`."
                            .formatted(
                                    why.getMessage(),
                                    commandLine.apply("attach %s --after %d".formatted(runId, position))));
        }
    }
}
