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
import java.util.function.BiFunction;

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

    /**
     * A pool with no launcher yet may get one, so its runs queue.
     *
     * @param operators what the configuration has against a provider that can honour the request itself
     */
    static void toPlacement(
            RunRequest request,
            Optional<ThreadState.Home> home,
            List<Member> pool,
            BiFunction<String, Offer, Optional<Refusal>> operators) {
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
        pool.stream().filter(member -> member.whyNot(provider).isEmpty()).forEach(member -> {
            String chosen = member.providerFor(provider);
            toOffer(request, member, chosen);
            operators.apply(chosen, member.profile().offerOf(chosen)).ifPresent(refusal -> {
                throw refusal;
            });
        });
    }

    static Refusal toConfiguredCap(Offer.Lack lack, String provider) {
        return new Refusal(
                ErrorCode.UNSUPPORTED,
                "The configuration's `limits` give this run a `%s` that cannot be enforced, since %s. Ask the operator to remove that cause or the limit."
                        .formatted(
                                lack.field(),
                                lack.ofProvider()
                                        ? "the %s provider %s".formatted(provider, lack.cause())
                                        : lack.cause()));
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
