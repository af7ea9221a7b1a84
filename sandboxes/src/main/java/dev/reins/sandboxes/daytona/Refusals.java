package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;

/** Turns Daytona's errors into what a user can act on. */
final class Refusals {
    private Refusals() {}

    static <T> T explaining(Wait.Attempt<T> attempt) throws IOException {
        try {
            return attempt.make();
        } catch (DaytonaException e) {
            throw explain(e);
        } catch (Wait.Overdue e) {
            throw unavailable(e.getMessage() + ". See Daytona's dashboard and status page, then try again.");
        }
    }

    static SandboxRefusal unknownSnapshot(String name) {
        return invalid(
                "Daytona has no snapshot named %s. Correct sandbox.snapshot or providers.daytona.snapshot, or create it."
                        .formatted(name));
    }

    static SandboxRefusal invalid(String message) {
        return new SandboxRefusal(SandboxRefusal.Kind.INVALID, message);
    }

    static SandboxRefusal unavailable(String message) {
        return new SandboxRefusal(SandboxRefusal.Kind.UNAVAILABLE, message);
    }

    static SandboxRefusal explain(DaytonaException e) {
        String what = String.valueOf(e.getMessage()).replaceAll("\\.$", "") + ". ";
        if (e.isAboutTheKey()) {
            return unavailable(
                    what
                            + "Check the key that providers.daytona.keySecret names, and that it may write and delete sandboxes, snapshots and volumes.");
        } else if (e.isPassing() || e.says("no available runners")) {
            return unavailable(what + "Check providers.daytona.apiUrl and Daytona's status page, then try again.");
        } else if (e.says("limit exceeded") || e.says("quota")) {
            return unavailable(what
                    + "Try again when fewer sandboxes run, lower launcher.slots, or raise the organisation's limits.");
        } else if (e.status() == 400 && e.says("snapshot")) {
            return invalid(what + "Activate the snapshot in Daytona, or name another in sandbox.snapshot.");
        }
        return unavailable(what + "Check providers.daytona in the launcher's configuration.");
    }
}
