package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The projector, or all of Kafka, goes away while runs print, wait in setup, end and queue. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class OutageSoak {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    /** Kafka's producer gives a record up after two minutes. */
    private static final Duration PAST_DELIVERY_TIMEOUT = Duration.ofSeconds(150);

    private static final int SLOTS = 4;
    private static final int LINES_A_SECOND = 5;
    private static final int LAUNCHER_HEAP_MIB = 64;
    private static final int FLOOD_LINE_BYTES = 1000;

    @TempDir
    private static Path scratch;

    @AutoClose
    private static Installation fleet;

    @AutoClose
    private static Witness witness;

    @AutoClose("shutdownNow")
    private static ExecutorService tasks;

    private static Api api;
    private static Path gcLog;

    @BeforeAll
    @Timeout(600)
    static void start() throws Exception {
        tasks = Executors.newVirtualThreadPerTaskExecutor();
        witness = new Witness();
        fleet = new Installation("outage", scratch);
        if (System.getProperty("soak.kafka", "three").equals("three")) {
            fleet.startThreeBrokers();
        } else {
            fleet.startEmbeddedBroker();
        }
        gcLog = scratch.resolve("launcher-gc.log");
        fleet.add("launcher")
                .config("launcher: { slots: %d }".formatted(SLOTS))
                .javaOptions("-Xmx%dm -Xmn16m -Xlog:gc:file=%s::filecount=0".formatted(LAUNCHER_HEAP_MIB, gcLog));
        fleet.add("projector");
        Reins gateway = fleet.add("gateway");
        fleet.startRoles();
        api = gateway.api();
    }

    @Test
    void projectorPaused() throws Exception {
        survive(fleet.all("projector"), Fault.SIGSTOP, MINUTE, 1000);
    }

    @Test
    void projectorKilled() throws Exception {
        survive(fleet.all("projector"), Fault.SIGKILL, MINUTE, 1000);
    }

    @Test
    void kafkaPaused() throws Exception {
        survive(fleet.brokers(), Fault.SIGSTOP, MINUTE, 1000);
    }

    @Test
    void kafkaKilled() throws Exception {
        survive(fleet.brokers(), Fault.SIGKILL, MINUTE, 1000);
    }

    @Test
    void kafkaKilledForLongUnderAFlood() throws Exception {
        survive(fleet.brokers(), Fault.SIGKILL, PAST_DELIVERY_TIMEOUT, 300_000);
        IntSummaryStatistics heap = Pattern.compile("->(\\d+)M")
                .matcher(Files.readString(gcLog))
                .results()
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .summaryStatistics();
        System.out.printf(
                "The launcher's heap, limited to %d MiB, held at most %d MiB after any of %d collections%n",
                LAUNCHER_HEAP_MIB, heap.getMax(), heap.getCount());
    }

    /** A broker that is frozen closes no connection, so clients learn of it only by their timeouts. */
    @Test
    void runsPassWhileOneBrokerIsPaused() throws Exception {
        assumeThat(fleet.brokers()).hasSize(3);
        int leader;
        try (var kafka = new PlainKafka(fleet.clientFile())) {
            leader = kafka.admin()
                    .describeTopics(List.of("reins.assignments"))
                    .allTopicNames()
                    .get()
                    .get("reins.assignments")
                    .partitions()
                    .getFirst()
                    .leader()
                    .id();
        }
        Victim victim = fleet.brokers().get(leader - 1);
        var client = new Client(fleet.all("gateway"));
        Fault.SIGSTOP.strike(victim);
        Instant struck = Instant.now();
        try {
            List<Request> requests =
                    Stream.generate(() -> agent("say 1")).limit(12).toList();
            requests.forEach(client::submit);
            for (Request request : requests) {
                assertThat(journalOf(request, client).texts("stdout")).isEqualTo(Witness.lines(request.id(), 1));
            }
            System.out.printf(
                    "SIGSTOP of one broker: %d s later, with it still paused, %d new runs had succeeded%n",
                    Duration.between(struck, Instant.now()).toSeconds(), requests.size());
        } finally {
            Fault.SIGSTOP.lift(victim);
        }
        fleet.awaitNothingLeft();
    }

    private static void survive(List<? extends Victim> victims, Fault fault, Duration length, int floodLines)
            throws Exception {
        boolean kafkaIsDown = victims.equals(fleet.brokers());
        try (var during = new Gate();
                var printed = new Gate();
                var after = new Gate()) {
            int lines = (int) length.plusSeconds(20).toSeconds() * LINES_A_SECOND;
            Request printing = agent(
                    "for ((i = 1; i <= %d; i++)); do say $i; rest %s; done".formatted(lines, 1.0 / LINES_A_SECOND));
            Request flood = agent("%s; seq -f %%0%d.0f %d; %s"
                    .formatted(during.pass(), FLOOD_LINE_BYTES - 1, floodLines, printed.pass()));
            Request setupEnds = agent("say 1")
                    .with("workspace.setup", List.of("echo before; %s; echo after".formatted(during.pass())));
            Request setupWaits = agent("say 1")
                    .with("workspace.setup", List.of("echo before; %s; echo after".formatted(after.pass())));
            List<Request> brief = new ArrayList<>(List.of(setupEnds, setupWaits, agent("say 1"), agent("say 1")));
            Stream.concat(Stream.of(printing, flood), brief.stream()).forEach(api::submit);
            Installation.patiently().until(() -> during.arrivals() == 2 && after.arrivals() == 1);
            api.awaitLine(printing.id(), "stdout", "line 1");
            assertThat(api.show(brief.getLast().id()).path("status").asText()).isEqualTo("queued");
            InputStream live = api.stream("/v1/runs/%s/stdout?follow=true".formatted(printing.id()));
            List<String> viewed = new CopyOnWriteArrayList<>();
            Future<?> viewer = tasks.submit(() -> new BufferedReader(new InputStreamReader(live, UTF_8))
                    .lines()
                    .forEach(viewed::add));

            for (Victim victim : victims) {
                fault.strike(victim);
            }
            Instant end = Instant.now().plus(length);
            during.open();
            printed.open();
            brief.addAll(submitInVain());
            api.get("/healthz").expect(200);
            api.get("/readyz").expect(kafkaIsDown ? 503 : 200);
            Installation.letPass(Duration.between(Instant.now(), end));
            assertThat(printed.arrivals())
                    .as("the flood ended, with nobody to take it")
                    .isOne();
            assertThat(witness.of(printing.id()).getFirst().lines)
                    .as("the agent works on")
                    .isGreaterThan(lines / 2);
            if (!kafkaIsDown) {
                assertThat(viewed).as("viewers need no projector").hasSizeGreaterThan(lines / 2);
            }
            for (Victim victim : victims) {
                fault.lift(victim);
            }
            Instant lifted = Instant.now();
            victims.forEach(fleet::awaitReady);
            after.open();
            Installation.patiently().untilAsserted(() -> api.get("/readyz").expect(200));
            var client = new Client(fleet.all("gateway"));
            brief.forEach(client::submit);
            Duration untilSubmits = Duration.between(lifted, Instant.now());

            for (Request request : brief) {
                assertThat(journalOf(request, client).texts("stdout")).isEqualTo(Witness.lines(request.id(), 1));
            }
            for (Request request : List.of(setupEnds, setupWaits)) {
                assertThat(journalOf(request, client).texts("setup")).containsExactly("before", "after");
            }
            assertThat(List.of(during.arrivals(), after.arrivals())).containsExactly(2, 1);
            assertThat(journalOf(printing, client).texts("stdout")).isEqualTo(Witness.lines(printing.id(), lines));
            viewer.get(Installation.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(viewed).as("what a viewer saw on one connection").isEqualTo(Witness.lines(printing.id(), lines));
            awaitSuccess(flood, client);
            Duration untilDone = Duration.between(lifted, Instant.now());
            checkFlood(flood, floodLines);
            fleet.awaitNothingLeft();
            fleet.everyone().forEach(Installation::assertAlive);
            System.out.printf(
                    "%s of %s for %d s, with %d MB printed meanwhile: %d s later submits worked, and %d s later all %d runs had succeeded%n",
                    fault,
                    kafkaIsDown ? "Kafka" : "the projector",
                    length.toSeconds(),
                    (long) floodLines * FLOOD_LINE_BYTES / 1_000_000,
                    untilSubmits.toSeconds(),
                    untilDone.toSeconds(),
                    brief.size() + 2);
        }
    }

    /** One request with an id and one without. Returns what is safe to send again. */
    private static List<Request> submitInVain() throws Exception {
        Request named = agent("say 1");
        Future<Answer> unnamed =
                tasks.submit(() -> api.post("/v1/runs", "{\"harness\":\"exec\",\"command\":[\"true\"]}"));
        Answer answer = api.post("/v1/runs", named);
        assertThat(answer.problem(503, "unavailable")).contains("is safe");
        assertThat(answer.json().path("runId").asText()).isEqualTo(named.id());
        assertThat(unnamed.get().problem(503, "unavailable")).contains("is safe");
        assertThat(unnamed.get().json().path("runId").asText()).isNotEmpty();
        return List.of(named);
    }

    private static Request agent(String script) {
        Request request = Request.of("exec");
        return request.with("command", List.of("bash", "-c", witness.prelude(request.id()) + script));
    }

    private static JsonNode awaitSuccess(Request request, Client client) {
        JsonNode run =
                Installation.patiently().until(() -> client.show(request.id()), state -> state.has("finishedAt"));
        assertThat(run.path("status").asText()).as("the status of %s", run).isEqualTo("succeeded");
        assertThat(witness.of(request.id())).as("the agent's starts").hasSize(1);
        return run;
    }

    private static Entries journalOf(Request request, Client client) {
        long lastSeq = awaitSuccess(request, client).path("lastSeq").asLong();
        return client.journal(request.id()).spanning(0, lastSeq);
    }

    private static void checkFlood(Request flood, int lines) throws IOException {
        try (var out = new BufferedReader(
                new InputStreamReader(api.stream("/v1/runs/%s/stdout".formatted(flood.id())), UTF_8))) {
            for (int i = 1; i <= lines; i++) {
                String number = String.valueOf(i);
                assertThat(out.readLine()).isEqualTo("0".repeat(FLOOD_LINE_BYTES - 1 - number.length()) + number);
            }
            assertThat(out.readLine()).isNull();
        }
    }
}
