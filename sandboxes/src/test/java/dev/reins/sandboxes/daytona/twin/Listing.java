package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What the eventually consistent list says of one sandbox. */
final class Listing {
    private final NavigableMap<Instant, JsonObject> history = new TreeMap<>();
    private Optional<Instant> deletedAt = Optional.empty();

    synchronized void record(Instant now, JsonObject sandbox) {
        if (deletedAt.isEmpty()) {
            sandbox.remove("env");
            sandbox.remove("volumes");
            history.put(now, sandbox);
        }
    }

    synchronized void deleted(Instant now) {
        deletedAt = deletedAt.or(() -> Optional.of(now));
    }

    synchronized Optional<JsonObject> seen(Instant now, Duration lag) {
        Instant then = now.minus(lag);
        boolean shown = deletedAt
                .map(at -> !then.isBefore(at) && then.isBefore(at.plus(lag)))
                .orElse(true);
        return Optional.ofNullable(history.floorEntry(then)).filter(_ -> shown).map(Map.Entry::getValue);
    }
}
