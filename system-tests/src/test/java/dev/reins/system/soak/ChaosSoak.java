package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three brokers and two of each role, killed, stopped and paused at random while runs pass through. The seed fixes the
 * runs and the order of the faults; what a fault interrupts differs from one time to the next.
 */
class ChaosSoak {
    private static final int RUNS = Integer.getInteger("soak.runs", 500);
    private static final int FAULTS = Integer.getInteger("soak.faults", 100);
    private static final int SEED = Integer.getInteger("soak.seed", new Random().nextInt(1_000_000_000));
    private static final int FAULTS_AT_ONCE = 3;
    /** With more runs than this still to start, faults wait, so that they strike work and not only a queue. */
    private static final int MAX_BACKLOG = 50;

    @TempDir
    private static Path scratch;

    @AutoClose
    private static Installation fleet;

    @AutoClose
    private static Witness witness;

    @AutoClose
    private static PlainKafka kafka;

    @AutoClose("shutdownNow")
    private static ExecutorService tasks;

    private static Client client;

    private final List<Errand> errands = new ArrayList<>();
    private final Map<String, Entries> viewed = new ConcurrentHashMap<>();
    private final Set<String> ended = new HashSet<>();
    private final List<Future<?>> begun = new ArrayList<>();
    private final Map<String, Integer> struck = new TreeMap<>();

    @BeforeAll
    @Timeout(600)
    static void start() throws Exception {
        System.out.printf("bin/soak chaos --runs %d --faults %d --seed %d%n", RUNS, FAULTS, SEED);
        tasks = Executors.newVirtualThreadPerTaskExecutor();
        witness = new Witness();
        fleet = new Installation("chaos", scratch);
        fleet.startThreeBrokers();
        for (int i = 0; i < 2; i++) {
            fleet.add("gateway");
            fleet.add("launcher").config("launcher: { slots: 24 }");
            fleet.add("projector");
        }
        fleet.startRoles();
        client = new Client(fleet.all("gateway"));
        kafka = new PlainKafka(fleet.clientFile());
    }

    @Test
    @Timeout(value = 24, unit = TimeUnit.HOURS)
    void everyPromiseHolds() throws Exception {
        Instant began = Instant.now();
        rampage(new Random(SEED));
        System.out.printf("%s all faults are dealt%n", now());
        awaitProgress(
                "every run ends",
                () -> (int) errands.stream().filter(errand -> !hasEnded(errand)).count(),
                0);
        awaitProgress(
                "every client is done",
                () -> (int) begun.stream().filter(task -> !task.isDone()).count(),
                0);
        Installation.patiently()
                .untilAsserted(
                        () -> assertThat(witness.stillAlive()).as("agents left").isEmpty());

        var audit = new Audit(client, witness, kafka);
        var softly = new SoftAssertions();
        errands.forEach(errand -> softly.check(() -> audit.check(errand, viewed.get(errand.id()))));
        softly.assertAll();
        errands.stream()
                .filter(errand -> errand.key() != null || errand.thread() != null)
                .collect(Collectors.groupingBy(errand -> errand.key() + " " + errand.thread()))
                .values()
                .forEach(audit::checkTurns);
        assertThat(audit.runsWithEvents()).hasSize(RUNS);
        assertThat(kafka.records("reins.rejections")).isEmpty();
        expireThreads();
        fleet.awaitNothingLeft();
        fleet.everyone().forEach(Installation::assertAlive);

        System.out.printf(
                "Seed %d: %d runs and %d faults in %d s%n",
                SEED, RUNS, FAULTS, Duration.between(began, Instant.now()).toSeconds());
        Map<String, Integer> summary = new LinkedHashMap<>(struck);
        summary.putAll(audit.counts());
        summary.put("runs that changed epoch", runsThatChangedEpoch());
        summary.put("viewers' resumptions", client.resumptions());
        summary.put("calls repeated", client.retries());
        summary.put("starts that gave up", fleet.refusedStarts());
        summary.forEach((what, count) -> System.out.printf("%8d %s%n", count, what));
    }

    /** Deals the faults, with the runs spread evenly between them. */
    private void rampage(Random random) throws Exception {
        var room = new Semaphore(FAULTS_AT_ONCE);
        Map<Victim, Future<?>> lastFaults = new HashMap<>();
        List<Victim> everyone = fleet.everyone();
        List<Fault> faults = List.of(Fault.values());
        for (int dealt = 0; dealt <= FAULTS; dealt++) {
            while (errands.size() < (long) RUNS * (dealt + 1) / (FAULTS + 1)) {
                begin(Errand.draw(errands.size(), random));
            }
            if (dealt == FAULTS) {
                break;
            }
            Victim victim = everyone.get(random.nextInt(everyone.size()));
            Fault fault = faults.get(random.nextInt(faults.size()));
            // Some pauses outlast every lease and session, and some none.
            Duration length = Duration.ofMillis(random.nextInt(fault == Fault.SIGSTOP ? 14_000 : 4000));
            Installation.letPass(Duration.ofMillis(random.nextInt(3000)));
            awaitProgress("runs start", this::backlog, MAX_BACKLOG);
            if (lastFaults.containsKey(victim)) {
                lastFaults.get(victim).get();
            }
            room.acquire();
            System.out.printf(
                    "%s fault %d: %s %s for %d ms; %d runs submitted, %d to start, %d jobs alive%n",
                    now(),
                    dealt + 1,
                    fault,
                    victim.name(),
                    length.toMillis(),
                    errands.size(),
                    backlog(),
                    witness.stillAlive().size());
            struck.merge(fault + " of a " + victim.name().replaceAll("-.*", ""), 1, Integer::sum);
            Future<?> over = tasks.submit(() -> {
                try {
                    fault.strike(victim);
                    Installation.letPass(length);
                    fault.lift(victim);
                    fleet.awaitReady(victim);
                    return fault;
                } finally {
                    room.release();
                }
            });
            lastFaults.put(victim, over);
            begun.add(over);
        }
    }

    private void begin(Errand errand) {
        errands.add(errand);
        begun.add(tasks.submit(() -> {
            Request request = errand.request(witness);
            if (errand.viaTopic()) {
                command(request.asSubmit());
            } else {
                client.submit(request);
            }
            if (errand.cancelAfter() != null) {
                Installation.letPass(errand.cancelAfter());
                if (errand.viaTopic()) {
                    command("{\"op\":\"cancel\",\"runId\":\"%s\"}".formatted(errand.id()));
                } else {
                    client.ask(api -> api.post("/v1/runs/%s/cancel".formatted(errand.id()), ""))
                            .expect(202);
                }
            }
            if (errand.viewed()) {
                if (errand.viaTopic()) {
                    client.awaitAdmission(errand.id());
                }
                viewed.put(errand.id(), client.follow(errand.id()));
            }
        }));
    }

    /** Each thread keeps one sandbox until it has been idle for long enough. */
    private void expireThreads() throws IOException, InterruptedException {
        int threads = (int) errands.stream()
                .map(Errand::thread)
                .filter(Objects::nonNull)
                .distinct()
                .count();
        Installation.patiently()
                .untilAsserted(() -> assertThat(fleet.sandboxes()).hasSize(threads));
        for (Victim.Role projector : fleet.all("projector")) {
            Fault.SIGTERM.strike(projector);
            projector.reins().config("retention: { idleThreadDays: 0.00001 }");
            Fault.SIGTERM.lift(projector);
            fleet.awaitReady(projector);
        }
    }

    private static void command(String json) {
        Client.insist(() -> {
            try {
                return Optional.of(kafka.command(json.getBytes(UTF_8)));
            } catch (ExecutionException timedOut) {
                return Optional.empty();
            }
        });
    }

    private int backlog() {
        return (int) errands.stream()
                .filter(errand ->
                        errand.cancelAfter() == null && witness.of(errand.id()).isEmpty())
                .count();
    }

    private boolean hasEnded(Errand errand) {
        if (!ended.contains(errand.id())
                && client.ask(api -> api.get("/v1/runs/" + errand.id())).json().has("finishedAt")) {
            ended.add(errand.id());
        }
        return ended.contains(errand.id());
    }

    /** Waits until the number is down to the goal, failing if it stalls or any task has failed. */
    private void awaitProgress(String what, Callable<Integer> left, int goal) throws Exception {
        for (int now = left.call(); ; ) {
            for (Future<?> task : begun) {
                if (task.isDone()) {
                    task.get();
                }
            }
            if (now <= goal) {
                return;
            }
            int before = now;
            now = Installation.patiently().alias(what).until(left, count -> count < before);
        }
    }

    private static int runsThatChangedEpoch() {
        return (int) kafka.records("reins.journal").stream()
                .map(record -> record.key().split("/", -1))
                .filter(key -> !key[2].equals("1"))
                .map(key -> key[1])
                .distinct()
                .count();
    }

    private static LocalTime now() {
        return LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS);
    }
}
