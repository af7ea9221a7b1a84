package dev.reins.gateway;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a run token may read of its run. A route that is not here takes no run token. */
enum Scope {
    EVENTS("/events"),
    JOURNAL("/(?:journal|stdout)"),
    PATCH("/patch"),
    ARTIFACTS("/artifacts/.*"),
    FILES("/files/.*"),
    RUN("");

    @SuppressWarnings("ImmutableEnumChecker") // A pattern is immutable.
    private final Pattern path;

    record Reading(String runId, Scope scope) {}

    Scope(String afterRunId) {
        path = Pattern.compile("/v1/runs/([^/]+)" + afterRunId + "/?", Pattern.DOTALL);
    }

    /** What a GET of this normalised path reads. */
    static Optional<Reading> ofPath(String path) {
        for (Scope scope : values()) {
            Matcher match = scope.path.matcher(path);
            if (match.matches()) {
                return Optional.of(new Reading(match.group(1), scope));
            }
        }
        return Optional.empty();
    }

    @JsonValue
    String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
