package dev.reins.journal;

import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;

/** Follows runs to their ends, through restarts of Kafka and of Reins. Any number of threads may share one. */
public final class RunFollower {
    /** A run's state trails its submit. */
    private static final Duration ADMISSION_PATIENCE = Duration.ofSeconds(10);

    private static final Duration RETRY = Duration.ofMillis(200);

    private final Cluster cluster;
    private final Duration patience;

    /** @param patience how long Kafka may stay out of reach; a run may be silent for any time */
    public RunFollower(Cluster cluster, Duration patience) {
        this.cluster = cluster;
        this.patience = patience;
    }

    /**
     * Gives each entry after {@code afterSeq} once and in order, on this thread, and returns the run's final state. To
     * stop early, throw from {@code each} or interrupt the thread.
     *
     * @throws Refusal with {@code NOT_FOUND}, {@code RUN_ERASED}, {@code POSITION_PAST_END} or {@code UNAVAILABLE}
     */
    public Run follow(RunKey run, long afterSeq, Consumer<Entry> each) {
        if (afterSeq < 0) {
            throw new IllegalArgumentException("afterSeq is %d. Pass 0 to read from the start.".formatted(afterSeq));
        }
        try (RunFeed feed = persist(run, afterSeq, () -> new RunFeed(cluster, run, afterSeq))) {
            Instant knownBy = Instant.now().plus(Collections.min(List.of(patience, ADMISSION_PATIENCE)));
            long given = afterSeq;
            while (feed.outcome().isEmpty()) {
                for (Entry entry : persist(run, given, feed::poll)) {
                    each.accept(entry);
                    given = entry.seq();
                }
                if (feed.isUnknown() && Instant.now().isAfter(knownBy)) {
                    throw Refusal.noSuchRun(run);
                }
            }
            Run outcome = feed.outcome().orElseThrow();
            if (afterSeq > outcome.lastSeq()) {
                throw new Refusal(
                        ErrorCode.POSITION_PAST_END,
                        "Run %s ended at entry %d, before %d. Follow it from an earlier one."
                                .formatted(run.runId(), outcome.lastSeq(), afterSeq));
            }
            return outcome;
        }
    }

    private <T> T persist(RunKey run, long given, Supplier<T> call) {
        Instant giveUpAt = Instant.now().plus(patience);
        while (true) {
            try {
                return call.get();
            } catch (KafkaException e) {
                if (e instanceof InterruptException
                        || (e instanceof ApiException && !(e instanceof RetriableException))) {
                    throw e;
                } else if (Instant.now().isAfter(giveUpAt)) {
                    throw new Refusal(
                            ErrorCode.UNAVAILABLE,
                            "Kafka has not answered for %d s (%s). Once it is back, follow run %s again after entry %d."
                                    .formatted(patience.toSeconds(), e.getMessage(), run.runId(), given));
                }
                LockSupport.parkNanos(RETRY.toNanos());
            }
        }
    }
}
