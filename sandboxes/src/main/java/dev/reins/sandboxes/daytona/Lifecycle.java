package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Brings sandboxes to a state, and waits until they are in it. Each step may be repeated, and may race with itself. */
record Lifecycle(DaytonaClient client) {
    /** A host may have to pull the snapshot, or fetch the sandbox from the archive. */
    private static final Duration START_PATIENCE = Duration.ofMinutes(10);

    private static final Duration END_PATIENCE = Duration.ofMinutes(2);
    private static final int CREATE_ATTEMPTS = 2;

    /** The running sandbox of this name, made unless it is there. One that failed to start is replaced. */
    SandboxInfo create(DaytonaClient.NewSandbox wanted, Map<String, String> identity) throws IOException {
        String reason = "";
        for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
            SandboxInfo made = createOrAdopt(wanted, identity);
            Optional<SandboxInfo> settled = start(made.id());
            if (settled.filter(SandboxInfo::isRunning).isPresent()) {
                return settled.get();
            }
            reason = settled.map(SandboxInfo::errorReason).orElse("it was deleted");
            destroy(made.id());
        }
        throw new SandboxRefusal(
                SandboxRefusal.Kind.UNAVAILABLE,
                "Daytona could not start a sandbox from the snapshot %s: %s. Check the snapshot, or try again later."
                        .formatted(wanted.snapshot(), reason));
    }

    private SandboxInfo createOrAdopt(DaytonaClient.NewSandbox wanted, Map<String, String> identity)
            throws IOException {
        try {
            return client.createSandbox(wanted);
        } catch (DaytonaException e) {
            if (e.status() != 400 && e.status() != 409) {
                throw e;
            }
            // The quota and the snapshot are checked before the name, so even a 400 may hide an earlier success.
            SandboxInfo holder = client.sandbox(wanted.name()).orElseThrow(() -> e);
            if (!holder.labels().entrySet().containsAll(identity.entrySet())) {
                throw new SandboxRefusal(
                        SandboxRefusal.Kind.UNAVAILABLE,
                        "Daytona has a sandbox named %s that Reins did not make. Rename or delete it."
                                .formatted(wanted.name()));
            }
            return holder;
        }
    }

    /** The sandbox once it runs or has failed for good. Empty if it is gone. */
    Optional<SandboxInfo> start(String id) throws IOException {
        var wait = new Wait(START_PATIENCE);
        boolean recovered = false;
        while (true) {
            SandboxInfo sandbox = client.sandbox(id).orElse(null);
            if (sandbox == null || sandbox.isDoomed()) {
                return Optional.empty();
            } else if (sandbox.hasFailed() && sandbox.recoverable() && !recovered) {
                recovered = true;
                unlessOvertaken(sandbox, () -> client.recover(id));
            } else if (sandbox.isRunning() || sandbox.hasFailed()) {
                return Optional.of(sandbox);
            } else if (sandbox.isAtRest() && !sandbox.desiredState().equals("started")) {
                unlessOvertaken(sandbox, () -> client.start(id));
            }
            wait.pauseOrGiveUp("start the sandbox, which is %s,".formatted(sandbox.state()));
        }
    }

    void stop(String id) throws IOException {
        var wait = new Wait(END_PATIENCE);
        while (true) {
            SandboxInfo sandbox = client.sandbox(id).orElse(null);
            if (sandbox == null || sandbox.isDoomed() || sandbox.hasFailed() || sandbox.isAtRest()) {
                return;
            } else if (sandbox.isRunning()) {
                unlessOvertaken(sandbox, () -> client.stop(id));
            }
            wait.pauseOrGiveUp("stop the sandbox, which is %s,".formatted(sandbox.state()));
        }
    }

    /** Returns once Daytona no longer knows it, since only then are its processes surely gone. */
    void destroy(String id) throws IOException {
        client.deleteSandbox(id);
        var wait = new Wait(END_PATIENCE);
        while (client.sandbox(id).filter(it -> !it.state().equals("destroyed")).isPresent()) {
            wait.pauseOrGiveUp("finish deleting the sandbox");
        }
    }

    @FunctionalInterface
    private interface Move {
        void make() throws IOException;
    }

    /** A move is refused if another caller, or an attempt whose answer was lost, has made it already. */
    private void unlessOvertaken(SandboxInfo before, Move move) throws IOException {
        try {
            move.make();
        } catch (DaytonaException e) {
            if (e.isPassing()
                    || client.sandbox(before.id())
                            .filter(now -> now.state().equals(before.state())
                                    && now.desiredState().equals(before.desiredState()))
                            .isPresent()) {
                throw e;
            }
        }
    }
}
