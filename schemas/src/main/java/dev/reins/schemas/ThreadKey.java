package dev.reins.schemas;

import java.util.Optional;

/** A thread's identity. Two tenants may use one id. */
public record ThreadKey(String tenant, String threadId) {
    public static Optional<ThreadKey> of(RunKey run, RunRequest request) {
        return Optional.ofNullable(request.threadId()).map(id -> new ThreadKey(run.tenant(), id));
    }

    @Override
    public String toString() {
        return tenant + "/" + threadId;
    }
}
