package dev.reins.launcher.run;

import dev.reins.harnesses.Signal;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an agent's lines tell of its own session, as a fold. */
final class SessionTrace {
    /** It becomes an argument, and is kept in Kafka. */
    private static final Pattern USABLE_ID = Pattern.compile("(?!-)\\P{Cntrl}{1,1024}");

    private boolean started;
    private volatile boolean answered;
    private @Nullable String namedId;

    void observe(Signal signal) {
        if (signal instanceof Signal.Started(String id) && !started) {
            started = true;
            namedId = id;
        }
        if (signal.isWork() || (signal instanceof Signal.Ended ended && ended.error() == null)) {
            answered = true;
        }
    }

    boolean hasStarted() {
        return started;
    }

    /** May be asked from any thread. */
    boolean modelHasAnswered() {
        return answered;
    }

    boolean namedItself() {
        return namedId != null;
    }

    /** The session to resume. Agents name one before they store it, so it counts only once the model has answered. */
    Optional<String> stored(String givenId) {
        return Optional.of(Objects.requireNonNullElse(namedId, givenId))
                .filter(id -> started && answered && USABLE_ID.matcher(id).matches());
    }
}
