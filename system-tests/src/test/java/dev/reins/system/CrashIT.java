package dev.reins.system;

import static dev.reins.system.fixture.Entries.assertSameBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.journal.RunFollower;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One SIGKILL of the whole server, which catches each of several runs at another point. */
class CrashIT {
    private static final int FLOOD_LINES = 150_000;
    private static final int FLOOD_MESSAGES = 10_000;

    @AutoClose
    private static Reins reins;

    @AutoClose
    private static Gate floodStart;

    @AutoClose
    private static Gate whileDown;

    @AutoClose
    private static Gate afterRestart;

    @AutoClose
    private static Gate never;

    @AutoClose
    private static Gate eventsStart;

    @AutoClose
    private static Gate eventsEnd;

    @AutoClose
    private static Cluster cluster;

    private static CompletableFuture<Run> follower;
    private static CompletableFuture<Run> impatientFollower;
    private static final List<Entry> followed = Collections.synchronizedList(new ArrayList<>());
    private static Api api;
    private static String flood;
    private static String quiet;
    private static String inSetup;
    private static String codex;
    private static String splitCharacter;
    private static String cancelled;
    private static String eventFlood;
    private static String midEvent;
    private static final List<JsonNode> seenBeforeTheKill = new ArrayList<>();

    @BeforeAll
    static void killAndRestart() throws Exception {
        Reins.install("codex");
        floodStart = new Gate();
        whileDown = new Gate();
        afterRestart = new Gate();
        never = new Gate();
        eventsStart = new Gate();
        eventsEnd = new Gate();
        reins = new Reins("crash").start();
        api = reins.api();
        flood = api.submit(Request.shell("%s; seq %d".formatted(floodStart.pass(), FLOOD_LINES)));
        quiet = api.submit(
                Request.shell("word=$SRANDOM; echo $word; %s; echo $word; exit 7".formatted(afterRestart.pass())));
        inSetup = api.submit(Request.shell("cat steps")
                .with(
                        "workspace.setup",
                        List.of(
                                "echo one >>steps",
                                "echo two >>steps; echo before; %s; echo after".formatted(afterRestart.pass()),
                                "echo three >>steps")));
        codex = api.submit(Request.codex(
                "RUN: echo once >>count; %s\nRUN: echo \"ran $(cat count) in all\"".formatted(whileDown.pass())));
        splitCharacter = api.submit(Request.shell(
                "printf 'whole\\nhalf \\xf0\\x9f'; %s; printf '\\x90\\x8e\\n'".formatted(afterRestart.pass())));
        cancelled = api.submit(Request.shell(never.pass()));
        eventFlood = api.submit(Request.codexStub("""
                %s; seq -f '{"type":"item.completed","item":{"type":"agent_message","text":"%%g"}}' %d
                %s; echo '{"type":"turn.completed"}'
                """.formatted(eventsStart.pass(), FLOOD_MESSAGES, eventsEnd.pass())));
        midEvent = api.submit(Request.codexStub("""
                call='"item":{"id":"1","type":"command_execution","command":"ls"'
                echo '{"type":"item.started",'"$call}}"
                printf '{"type":"item.completed",%%s,"aggregated_output":"%%0300000d' "$call" 0
                %s; echo '1"}}'; echo '{"type":"turn.completed"}'
                """.formatted(eventsEnd.pass())));
        eventsStart.awaitArrival();
        // The fold has then stored the open call and the line's first pieces.
        api.awaitLine(midEvent, "stdout", "item.completed");
        int journaled = api.journal(midEvent).all().size();
        Reins.eventually().until(() -> api.show(midEvent).path("lastSeq").asInt() >= journaled);
        Reins.eventually().until(() -> afterRestart.arrivals() == 3);
        whileDown.awaitArrival();
        never.awaitArrival();
        api.awaitLine(splitCharacter, "stdout", "whole");

        cluster = reins.cluster();
        follower = follow(flood, Reins.PATIENCE, followed::add);
        var attached = new CompletableFuture<Entry>();
        impatientFollower = follow(cancelled, Duration.ofSeconds(1), attached::complete);
        Reins.eventually().until(() -> attached.isDone() && !followed.isEmpty());
        try (var viewer = api.socket().attach(flood, 0)) {
            eventsStart.open();
            api.awaitLine(eventFlood, "stdout", "agent_message");
            floodStart.open();
            while (seenBeforeTheKill.size() < 1000) {
                viewer.next("entries").path("entries").forEach(seenBeforeTheKill::add);
            }
            reins.kill();
        }
        whileDown.open();
        Reins.eventually().until(impatientFollower::isDone);
        Instant killed = Instant.now();
        reins.start();
        Duration ready = Duration.between(killed, Instant.now());
        afterRestart.open();
        eventsEnd.open();
        api.awaitEnd(quiet);
        System.out.printf(
                "After SIGKILL, a restart took %d ms, and %d ms until a run that it took over had ended%n",
                ready.toMillis(), Duration.between(killed, Instant.now()).toMillis());
    }

    @Test
    void theEventsTopicLosesAndRepeatsNothing() throws IOException {
        Events messages = Events.of(api, eventFlood);
        Events call = Events.of(api, midEvent);

        assertThat(messages.kinds()).filteredOn("TEXT_MESSAGE_CONTENT"::equals).hasSize(FLOOD_MESSAGES);
        assertThat(Events.inTopic(reins, eventFlood).equals(messages.all())).isTrue();
        assertThat(call.kinds()).containsOnlyOnce("TOOL_CALL_START").endsWith("RUN_FINISHED");
        assertThat(call.joined("TOOL_CALL_RESULT", "content").length()).isEqualTo(300_001);
        assertThat(Events.inTopic(reins, midEvent).equals(call.all())).isTrue();
    }

    @Test
    void aFloodLosesAndRepeatsNoLineAndTakesNoneBack() throws IOException {
        Entries journal = journalOf(flood, "succeeded");

        assertSameBytes(
                journal.stdout(),
                IntStream.rangeClosed(1, FLOOD_LINES)
                        .mapToObj(i -> i + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8));
        assertThat(journal.all().subList(0, seenBeforeTheKill.size())).isEqualTo(seenBeforeTheKill);
        assertThat(floodStart.arrivals()).isOne();
        assertThat(reins.kafka().journal(flood).stream()
                        .filter(entry -> entry.get("kind").toString().equals("stdout"))
                        .map(entry -> entry.get("epoch"))
                        .distinct())
                .as("the epochs that wrote its lines")
                .hasSizeGreaterThan(1);
    }

    @Test
    void aJavaFollowerCarriesOnWithNoGapOrRepeat() {
        Run end = assertThat(follower).succeedsWithin(Reins.PATIENCE).actual();

        assertThat(end.status()).isEqualTo(RunStatus.SUCCEEDED);
        assertThat(followed.stream()
                        .map(entry -> entry.seq() + entry.text())
                        .toList()
                        .equals(journalOf(flood, "succeeded").all().stream()
                                .map(entry ->
                                        entry.path("seq") + entry.path("text").asText())
                                .toList()))
                .isTrue();
        assertThat(followed.getLast().epoch()).isGreaterThan(followed.getFirst().epoch());
    }

    @Test
    void aJavaFollowerOutOfPatienceSaysWhereToGoOn() {
        assertThat(impatientFollower.exceptionNow())
                .isInstanceOf(Refusal.class)
                .hasMessageMatching("Kafka has not answered for 1 s .* follow run %s again after entry [1-9]\\d*\\."
                        .formatted(cancelled));
    }

    @Test
    void theSameProcessFinishesAndItsExitStatusIsKept() {
        List<String> words = journalOf(quiet, "failed").texts("stdout");

        assertThat(words).hasSize(2).containsOnly(words.getFirst());
        assertThat(words.getFirst()).isNotEmpty();
        assertThat(api.show(quiet).path("exitCode").asInt()).isEqualTo(7);
        assertThat(afterRestart.arrivals()).isEqualTo(3);
    }

    @Test
    void eachSetupCommandRunsOnce() {
        Entries journal = journalOf(inSetup, "succeeded");

        assertThat(journal.texts("setup")).containsExactly("before", "after");
        assertThat(journal.texts("stdout")).containsExactly("one", "two", "three");
    }

    @Test
    void codexWorksOnWithItsModel() {
        Entries journal = journalOf(codex, "succeeded");

        assertThat(journal.texts("stdout"))
                .filteredOn(line -> line.contains("thread.started"))
                .hasSize(1);
        assertThat(api.show(codex).path("result").asText()).contains("ran once in all");
        assertThat(api.show(codex).at("/usage/outputTokens").asLong()).isPositive();
        assertThat(whileDown.arrivals()).isOne();
    }

    @Test
    void aCharacterSplitByTheKillIsWhole() {
        assertThat(journalOf(splitCharacter, "succeeded").texts("stdout")).containsExactly("whole", "half 🐎");
    }

    @Test
    void aRunThatWasTakenOverCanBeCancelledAndNoSandboxIsLeft() throws IOException {
        api.cancel(cancelled);

        api.awaitEnd(cancelled, "cancelled");
        never.awaitDeath();
        reins.awaitNoSandboxes();
    }

    private static Entries journalOf(String runId, String status) {
        long lastSeq = api.awaitEnd(runId, status).path("lastSeq").asLong();
        return api.journal(runId).spanning(0, lastSeq);
    }

    private static CompletableFuture<Run> follow(String runId, Duration patience, Consumer<Entry> each) {
        return CompletableFuture.supplyAsync(
                () -> new RunFollower(cluster, patience).follow(RunKey.of(runId), 0, each), Thread::startVirtualThread);
    }
}
