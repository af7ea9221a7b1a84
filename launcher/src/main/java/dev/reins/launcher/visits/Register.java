package dev.reins.launcher.visits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Assignment;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.ThreadKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the assignments topic says of whose sandbox a run's id leads to: its own or its thread's, within its tenant. */
final class Register {
    private final Map<RunKey, Active> runs = new HashMap<>();
    /** By the thread's key in the topic. */
    private final Map<String, Heritage> threads = new HashMap<>();

    sealed interface Holder {}

    record Active(RunKey run, Optional<ThreadKey> thread, String bootId, Map<String, Integer> ports)
            implements Holder {}

    record Idle(String place, Heritage heritage) implements Holder {}

    synchronized void apply(byte[] key, byte @Nullable [] value) {
        if (Heritage.isKey(key)) {
            threads.compute(new String(key, UTF_8), (_, _) -> value == null ? null : Json.read(value, Heritage.class));
        } else {
            runs.compute(
                    RunKey.parse(key),
                    (run, _) -> value == null ? null : active(run, Json.read(value, Assignment.class)));
        }
    }

    private static Active active(RunKey run, Assignment assignment) {
        RunRequest request = assignment.request();
        return new Active(
                run,
                ThreadKey.of(run, request),
                assignment.bootId(),
                request.sandbox().ports());
    }

    /** While a later run of the thread is under way, that one holds the sandbox, and only its owner knows its secrets. */
    synchronized Optional<Holder> holder(RunKey run, @Nullable String threadId) {
        if (runs.containsKey(run) || threadId == null) {
            return Optional.ofNullable(runs.get(run));
        }
        var thread = new ThreadKey(run.tenant(), threadId);
        return runs.values().stream()
                .filter(active -> active.thread().equals(Optional.of(thread)))
                .<Holder>map(active -> active)
                .findAny()
                .or(() -> Optional.ofNullable(threads.get(new String(Heritage.key(thread), UTF_8)))
                        .flatMap(heritage ->
                                Optional.ofNullable(heritage.place()).map(place -> new Idle(place, heritage))));
    }
}
