package dev.reins.projector.scheduler;

import dev.reins.harnesses.Harnesses;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.Offer;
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
        }
        // Any of them may get the run.
        pool.stream()
                .filter(member -> member.whyNot(provider).isEmpty())
                .forEach(member -> toOffer(request, member, member.providerFor(provider)));
    }

    private static void toOffer(RunRequest request, Member member, String provider) {
        Profile launcher = member.profile();
        Optional<Offer.Lack> lack = launcher.offerOf(provider).lack(request);
        if (lack.isPresent()) {
            throw lack.get()
                    .refusal(
                            provider,
                            launcher.providers().stream()
                                    .filter(other -> member.whyNot(other).isEmpty()
                                            && launcher.offerOf(other)
                                                    .lack(request)
                                                    .isEmpty())
                                    .toList());
        } else if (!launcher.offerOf(provider).isolates()) {
            Harnesses.checkUnisolated(request);
        }
    }
}
