package dev.reins.projector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.projector.Samples;
import dev.reins.schemas.Command;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SequencedSet;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The queue against the rules themselves, checked by brute force after every step. */
class LimitsTest {
    private static final int SLOTS = 5;
    private static final int MAX_RUNNING = 2;
    private static final LauncherMessage.Profile LAUNCHER = Samples.launcher("one", "one-1", "here", SLOTS);

    private record Job(RunKey key, int order, int priority, String thread, String concurrencyKey) {}

    private static final class World {
        final MemoryLedger ledger = new MemoryLedger();
        final SequencedSet<Job> queued = new LinkedHashSet<>();
        final List<Job> running = new ArrayList<>();
        final Random random;
        Scheduler scheduler;
        int order;

        World(long seed) {
            random = new Random(seed);
            ledger.settings = new SchedulerSettings(
                    Map.of("small", MAX_RUNNING), Map.of(), LimitRules.NONE, Duration.ofDays(1), null);
            scheduler = ledger.restore();
        }

        void submit(int kinds) {
            var job = new Job(
                    new RunKey(random.nextBoolean() ? "small" : "big", "r" + order),
                    order,
                    random.nextInt(4),
                    maybe("t", kinds),
                    maybe("k", kinds));
            String fields = ", 'priority': %d, 'threadId': %s, 'concurrencyKey': %s"
                    .formatted(job.priority, job.thread, job.concurrencyKey);
            RunRequest request = Command.checked(Command.document(Samples.submit(job.key.runId(), fields)))
                    .request();
            scheduler.onCommand(Command.submit("id", job.key.tenant(), request), order++, Instant.EPOCH);
            queued.add(job);
        }

        void finishOne() {
            Job job = running.remove(random.nextInt(running.size()));
            scheduler.onHeartbeat(Samples.heartbeat(LAUNCHER, Samples.finished(job.key, 1)), Instant.EPOCH);
        }

        void beat() {
            scheduler.onHeartbeat(Samples.heartbeat(LAUNCHER), Instant.EPOCH);
        }

        /** Starts what the rules say must start, and checks that the scheduler started the same. */
        void check() {
            while (running.size() < SLOTS) {
                Set<String> taken = new HashSet<>();
                running.forEach(job ->
                        taken.addAll(List.of(job.key.tenant() + job.thread, job.key.tenant() + job.concurrencyKey)));
                boolean smallIsFull = running.stream()
                                .filter(job -> job.key.tenant().equals("small"))
                                .count()
                        == MAX_RUNNING;
                Job best = null;
                for (Job job : queued) {
                    boolean free = (job.thread == null || taken.add(job.key.tenant() + job.thread))
                            && (best == null || job.priority > best.priority)
                            && (job.concurrencyKey == null || !taken.contains(job.key.tenant() + job.concurrencyKey))
                            && !(smallIsFull && job.key.tenant().equals("small"));
                    best = free ? job : best;
                }
                if (best == null) {
                    break;
                }
                queued.remove(best);
                running.add(best);
            }
            assertThat(ledger.assignments.keySet())
                    .containsExactlyInAnyOrderElementsOf(
                            running.stream().map(job -> job.key.runId()).toList());
        }

        private String maybe(String prefix, int kinds) {
            return random.nextInt(3) == 0 ? "'" + prefix + random.nextInt(kinds) + "'" : null;
        }
    }

    @Property(tries = 100, seed = "1")
    void whatStartsIsAlwaysTheFirstInTurnThatMay(@ForAll long seed) {
        var world = new World(seed);
        world.beat();
        for (int step = 0; step < 150; step++) {
            int choice = world.random.nextInt(20);
            if (choice == 0) {
                world.scheduler = world.ledger.restore();
                world.beat();
            } else if (choice < 3 && !world.queued.isEmpty()) {
                Job job = List.copyOf(world.queued).get(world.random.nextInt(world.queued.size()));
                world.queued.remove(job);
                world.scheduler.onCommand(
                        Command.about(Command.Op.CANCEL, "id", job.key), world.order++, Instant.EPOCH);
            } else if (choice < 10 && !world.running.isEmpty()) {
                world.finishOne();
            } else {
                world.submit(2);
            }
            world.check();
        }
    }

    @Example
    void tenThousandRunsDrainInTurnWithinEveryLimit() {
        var world = new World(1);
        for (int i = 0; i < 10_000; i++) {
            world.submit(20);
        }
        world.beat();
        for (world.check(); !world.running.isEmpty(); world.check()) {
            world.finishOne();
        }

        assertThat(world.queued).isEmpty();
    }
}
