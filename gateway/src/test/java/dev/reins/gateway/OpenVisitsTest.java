package dev.reins.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Visit;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class OpenVisitsTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Duration SOON = Duration.ofMillis(1);
    private static final Duration NEVER = Duration.ofHours(1);

    private final Refusal nobody = new Refusal(ErrorCode.NO_SANDBOX, "Nobody has it.");
    private final Context loop = VERTX.getOrCreateContext();

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void theFirstAnswerWithItsIdCounts() {
        var open = new OpenVisits(VERTX, new OpenVisits.Limits(1, NEVER, NEVER));
        var first = new Visit.Listing("a", List.of(), false);

        assertThat(answerAfter(open, new Visit.Refused("b", ErrorCode.NOT_FOUND, "Another's."), first, refused("a")))
                .isEqualTo(first);
        assertThatThrownBy(() -> answerAfter(open, refused("a"), first)).hasMessage("No such file.");
    }

    @Test
    void anAskThatNobodyTakesEndsEarlyAndOneThatIsTakenAtItsDeadline() {
        var open = new OpenVisits(VERTX, new OpenVisits.Limits(1, SOON, Duration.ofMillis(100)));

        assertThatThrownBy(() -> answerAfter(open, new Visit.Taken("a"))).hasMessageContaining("did not answer within");
        assertThatThrownBy(() -> answerAfter(new OpenVisits(VERTX, new OpenVisits.Limits(1, SOON, NEVER))))
                .isSameAs(nobody);
    }

    @Test
    void oneWhoFillsTheRoomShutsOutNobodyElse() {
        var open = new OpenVisits(VERTX, new OpenVisits.Limits(32, NEVER, NEVER));
        onLoop(() -> {
            for (int i = 0; i < 32; i++) {
                var _ = open.await("greedy-" + i, "greedy", Future::succeededFuture, nobody);
            }
            return Future.succeededFuture();
        });

        assertThatThrownBy(() -> onLoop(() -> open.await("more", "greedy", Future::succeededFuture, nobody)))
                .hasMessageStartingWith("32 calls are waiting");
        assertThatThrownBy(() -> answerAfter(open, refused("a"))).hasMessage("No such file.");
    }

    private static Visit refused(String id) {
        return new Visit.Refused(id, ErrorCode.NOT_FOUND, "No such file.");
    }

    private Visit.Answer answerAfter(OpenVisits open, Visit... heard) {
        return onLoop(() -> {
            Future<Visit.Answer> answer = open.await("a", "tenant", Future::succeededFuture, nobody);
            List.of(heard).forEach(open::hear);
            return answer;
        });
    }

    private <T> T onLoop(Supplier<Future<T>> work) {
        Promise<T> outcome = Promise.promise();
        loop.runOnContext(_ -> Future.succeededFuture().compose(_ -> work.get()).onComplete(outcome));
        return outcome.future().await();
    }
}
