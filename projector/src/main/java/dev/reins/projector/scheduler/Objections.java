package dev.reins.projector.scheduler;

import dev.reins.harnesses.Harnesses;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Optional;

/** Why a well-formed submit is refused. */
final class Objections {
    private Objections() {}

    /** Lets the same request pass again. */
    static void toRepeat(RunKey run, Ticket existing, String fingerprint) {
        String known = switch (existing) {
            case Ticket.Queued queued -> queued.fingerprint();
            case Ticket.Assigned assigned -> assigned.fingerprint();
            case Ticket.Finished finished -> finished.fingerprint();
            case Ticket.Erased _ ->
                throw new Refusal(
                        ErrorCode.RUN_ERASED,
                        "Run %s was erased, and its id stays taken. Use a new `runId`.".formatted(run.runId()));
        };
        if (!known.equals(fingerprint)) {
            throw new Refusal(
                    ErrorCode.CONFLICT,
                    "Run %s was submitted with another request. Use a new `runId`.".formatted(run.runId()));
        }
    }

    /** A pool with no launcher yet may get one, so its runs queue. */
    static void toPlacement(RunRequest request, Optional<ThreadState.Home> home, List<Member> pool) {
        String asked = request.sandbox().provider();
        String provider = home.map(ThreadState.Home::provider).orElse(asked);
        if (asked != null && !asked.equals(provider)) {
            throw Field.invalid(
                    "sandbox.provider",
                    "must be %s, where the thread's sandbox is. Leave it out, or use a new `threadId`"
                            .formatted(provider));
        } else if (!pool.isEmpty()
                && pool.stream().allMatch(member -> member.whyNot(provider).isPresent())) {
            throw new Refusal(
                    ErrorCode.UNSUPPORTED, pool.getFirst().whyNot(provider).orElseThrow());
        } else if (pool.stream().anyMatch(member -> member.providerFor(provider).equals("host"))) {
            Harnesses.checkUnisolated(request);
        }
    }
}
