package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.SharedRoom;
import dev.reins.schemas.Visit;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The asks that wait for a launcher: how many may, and for how long. Used on the event loop. */
final class OpenVisits {
    private final Vertx vertx;
    private final Limits limits;
    private final SharedRoom room;
    private final Map<String, Promise<Visit.Answer>> unanswered = new HashMap<>();
    private final Set<String> untaken = new HashSet<>();

    /**
     * @param toTake from when Kafka has the ask
     * @param toAnswer in all
     */
    record Limits(int asks, Duration toTake, Duration toAnswer) {}

    OpenVisits(Vertx vertx, Limits limits) {
        this.vertx = vertx;
        this.limits = limits;
        room = new SharedRoom(limits.asks());
    }

    /**
     * Gives a link or a listing. A launcher's refusal is a failure.
     *
     * @param party whose share of the room it takes
     * @param ifUntaken what the caller is told if no launcher shows any sign
     */
    Future<Visit.Answer> await(String id, String party, Supplier<Future<?>> send, Refusal ifUntaken) {
        if (!room.fits(party, 1)) {
            throw new Refusal(
                    ErrorCode.RATE_LIMITED,
                    "%d calls are waiting for sandboxes. Try again shortly.".formatted(limits.asks()));
        }
        Promise<Visit.Answer> answer = Promise.promise();
        room.take(party, 1);
        unanswered.put(id, answer);
        untaken.add(id);
        whileOpen(answer, limits.toAnswer(), () -> answer.tryFail(late()));
        send.get()
                .onFailure(answer::tryFail)
                .onSuccess(_ -> whileOpen(answer, limits.toTake(), () -> {
                    if (untaken.contains(id)) {
                        answer.tryFail(ifUntaken);
                    }
                }));
        return answer.future().andThen(_ -> {
            room.free(party, 1);
            unanswered.remove(id);
            untaken.remove(id);
        });
    }

    /** Takes any message of the topic, other gateways' too. */
    void hear(Visit message) {
        Promise<Visit.Answer> waiting = unanswered.get(message.id());
        if (waiting != null) {
            switch (message) {
                case Visit.Ask _ -> {}
                case Visit.Taken taken -> untaken.remove(taken.id());
                case Visit.Refused refused -> waiting.tryFail(new Refusal(refused.code(), refused.message()));
                case Visit.Answer answer -> waiting.tryComplete(answer);
            }
        }
    }

    private void whileOpen(Promise<?> answer, Duration delay, Runnable action) {
        long timer = vertx.setTimer(delay.toMillis(), _ -> action.run());
        answer.future().onComplete(_ -> vertx.cancelTimer(timer));
    }

    private Refusal late() {
        return new Refusal(
                ErrorCode.UNAVAILABLE,
                "The sandbox did not answer within %d s. A service may still be starting: try again."
                        .formatted(limits.toAnswer().toSeconds()));
    }
}
