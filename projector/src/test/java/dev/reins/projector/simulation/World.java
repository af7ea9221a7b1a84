package dev.reins.projector.simulation;

import dev.reins.journal.ReaderRule;
import dev.reins.projector.Admission;
import dev.reins.schemas.Command;
import dev.reins.schemas.Entry;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Time, chance and the trace of one simulation, and the parts that its actors share. */
final class World {
    static final int STEPS_A_SECOND = 100;

    final SplittableRandom random;
    final int freezeOdds;
    final List<Actor> actors = new ArrayList<>();
    final Map<RunKey, SimRun> runs = new LinkedHashMap<>();
    final Map<String, SimSandbox> sandboxes = new LinkedHashMap<>();
    final Promises promises = new Promises(this);
    final JournalTopic journal = new JournalTopic(this);
    final AssignmentsTopic assignments = new AssignmentsTopic(this);
    final List<Command> commands = new ArrayList<>();
    final List<LauncherMessage> launcherMessages = new ArrayList<>();
    final List<Map.Entry<RunKey, Admission>> admissions = new ArrayList<>();
    private final Set<Safeguard> without;
    private final List<String> trace;
    private final NavigableMap<Long, List<Runnable>> agenda = new TreeMap<>();
    private long time;
    private long skippedSeconds;
    private int faultiness;

    /** @param trace null to keep none */
    World(long seed, Set<Safeguard> without, List<String> trace) {
        random = new SplittableRandom(seed);
        this.without = without;
        this.trace = trace;
        faultiness = 1 << random.nextInt(4);
        freezeOdds = random.nextBoolean() ? 100 : 3 * faultiness;
    }

    void step() {
        time++;
        while (!agenda.isEmpty() && agenda.firstKey() <= time) {
            agenda.pollFirstEntry().getValue().forEach(Runnable::run);
        }
        Actor actor = any(actors);
        if (!actor.isPaused(time)) {
            actor.step();
        }
    }

    long time() {
        return time;
    }

    Instant now() {
        return Instant.ofEpochSecond(time / STEPS_A_SECOND + skippedSeconds);
    }

    void skip(Duration duration) {
        skippedSeconds += duration.toSeconds();
    }

    /** A time up to so many seconds from now. */
    long within(int seconds) {
        return time + 1 + random.nextInt(seconds * STEPS_A_SECOND);
    }

    void at(long when, Runnable event) {
        agenda.computeIfAbsent(when, _ -> new ArrayList<>()).add(event);
    }

    /** Whether a fault strikes. The odds are those of the mildest seeds. */
    boolean fault(int oneIn) {
        return random.nextInt(oneIn) < faultiness;
    }

    void endFaults() {
        log("No more faults");
        faultiness = 0;
    }

    /** Sends a message, which may be lost, late or repeated. */
    void post(Runnable arrival) {
        if (fault(100)) {
            at(within(8), arrival);
        }
        if (!fault(60)) {
            arrival.run();
        }
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean has(Safeguard safeguard) {
        return !without.contains(safeguard);
    }

    boolean accepts(ReaderRule rule, Entry record) {
        return rule.accept(
                has(Safeguard.EPOCH_CHECK)
                        ? record
                        : new Entry(
                                rule.at(0).epoch(),
                                record.seq(),
                                0,
                                record.kind(),
                                record.data(),
                                false,
                                record.last(),
                                0,
                                0));
    }

    /** Nothing is pending, and no actor is paused. */
    boolean isStill() {
        return agenda.isEmpty() && actors.stream().noneMatch(actor -> actor.isPaused(time));
    }

    void log(Object... words) {
        if (trace != null) {
            trace.add("%6d  %s".formatted(time, sentence(words)));
        }
    }

    static String sentence(Object... words) {
        return Stream.of(words)
                .map(word -> word instanceof Entry entry
                        ? "[epoch %d, seq %d: %s %s]".formatted(entry.epoch(), entry.seq(), entry.kind(), entry.text())
                        : String.valueOf(word))
                .collect(Collectors.joining(" "));
    }
}
