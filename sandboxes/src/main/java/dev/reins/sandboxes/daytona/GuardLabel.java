package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.remote.Box;
import dev.reins.sandboxes.remote.GuardTrust;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the guard's public key in a label, which no job can change. The daemon runs as the jobs' user, so once one has
 * run, nothing that the sandbox says can be believed. It must therefore be asked before it is handed to anyone.
 */
final class GuardLabel implements GuardTrust {
    private final DaytonaClient client;
    private final String id;
    private volatile @Nullable String known;

    GuardLabel(DaytonaClient client, SandboxInfo sandbox) {
        this.client = client;
        id = sandbox.id();
        known = sandbox.labels().get(Labels.GUARD);
    }

    @Override
    public Optional<String> publicKey(Question box) throws IOException {
        if (known == null) {
            Optional<String> said = box.ask();
            if (said.isPresent()) {
                known = record(said.get());
            }
        }
        return Optional.ofNullable(known);
    }

    /** Read again, after the answer: while this launcher paused, another may have labelled it and started a job. */
    private String record(String said) throws IOException {
        Map<String, String> labels = new HashMap<>(client.sandbox(id)
                .orElseThrow(() -> new Box.Gone("it was deleted in Daytona"))
                .labels());
        String earlier = labels.putIfAbsent(Labels.GUARD, said);
        if (earlier != null) {
            return earlier;
        }
        client.replaceLabels(id, labels);
        return said;
    }
}
