package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.ApiSocket;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.StockClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The same AG-UI events from the topic, from server-sent events, on the WebSocket and at the AG-UI endpoint. */
@ExtendWith(SharedServer.class)
class EventsIT {
    /** Each takes six bytes in JSON, so that the message is larger than any record or frame. */
    private static final int CONTROL_CHARS = 500_000;

    private static final String LONG_MESSAGE = """
            printf '{"type":"item.completed","item":{"type":"agent_message","text":"'
            yes '\\u0001' | head -n %d | tr -d '\\n'
            echo '"}}'
            """.formatted(CONTROL_CHARS);
    private static final String CALL = """
            echo '{"type":"item.started","item":{"id":"1","type":"command_execution","command":"ls"}}'
            """;
    private static final String END = """
            echo '{"type":"error","message":"retrying"}'
            echo '{"type":"turn.completed"}'
            """;

    private final Reins reins;
    private final Api api;

    EventsIT(Reins reins) {
        this.reins = reins;
        api = reins.api();
    }

    @Test
    void everyViewHasTheTopicsEventsAndResumesAtAnyOfThem() throws Exception {
        String runId;
        List<JsonNode> frames;
        Events live;
        try (var gate = new Gate();
                var socket = api.socket()) {
            runId = api.submit(Request.codexStub(CALL + gate.pass() + "\n" + LONG_MESSAGE + END));
            gate.awaitArrival();
            api.awaitLine(runId, "stdout", "item.started");
            attach(socket, runId, "\"after\":0");
            try (InputStream stream = api.stream("/v1/runs/" + runId + "/events")) {
                assertThat(Events.parse(api.get("/v1/runs/" + runId + "/events?follow=false")
                                        .text())
                                .kinds())
                        .endsWith("TOOL_CALL_END");
                gate.open();
                live = Events.parse(new String(stream.readAllBytes(), UTF_8));
            }
            frames = frames(socket);
        }

        assertThat(live.kinds())
                .startsWith("RUN_STARTED")
                .endsWith("reins.warning", "TOOL_CALL_RESULT", "RUN_FINISHED");
        assertThat(live.joined("TEXT_MESSAGE_CONTENT", "delta").equals("\1".repeat(CONTROL_CHARS)))
                .isTrue();
        assertThat(live.all().getLast().at("/metadata/run")).isEqualTo(api.show(runId));
        assertSame(Events.inTopic(reins, runId), live.all());
        assertSame(eventsOf(frames), live.all());
        int count = live.all().size();
        for (int seen = 1; seen < count; seen++) {
            assertSame(
                    Events.of(api, runId, "Last-Event-ID", live.ids().get(seen - 1))
                            .all(),
                    live.all().subList(seen, count));
        }
        api.get("/v1/runs/" + runId + "/events", "Last-Event-ID", live.ids().getLast())
                .expect(204);
        try (var socket = api.socket()) {
            for (int seen = 1; seen <= frames.size(); seen++) {
                JsonNode frame = frames.get(seen - 1);
                List<JsonNode> rest = eventsOf(frames.subList(seen, frames.size()));
                assertSame(
                        eventsOf(frames(attach(socket, runId, "\"lastEventId\":" + frame.path("lastEventId")))), rest);
                // By its entry alone, the start of a long entry's events may come again, but none is missed.
                List<JsonNode> byEntry = eventsOf(frames(attach(socket, runId, "\"after\":" + frame.path("seq"))));
                assertSame(byEntry.subList(byEntry.size() - rest.size(), byEntry.size()), rest);
            }
        }
    }

    @Test
    void anExecRunsLinesMakeNoEvents() throws IOException {
        String runId = api.submit(Request.shell(CALL + "exit 3"));
        Events events = Events.of(api, runId);

        assertThat(events.kinds()).containsOnly("RUN_STARTED", "reins.status", "RUN_ERROR");
        assertThat(events.all().getLast().path("code").asText()).isEqualTo("harness_failed");
        assertThat(Events.inTopic(reins, runId)).isEqualTo(events.all());
        assertThat(Events.of(api, runId, "Last-Event-ID", events.ids().get(1)).all())
                .isEqualTo(events.all().subList(2, events.all().size()));
        api.get("/v1/runs/" + runId + "/events", "Last-Event-ID", "9999.1").problem(416, "position_past_end");
        api.get("/v1/runs/" + runId + "/events", "Last-Event-ID", "x").problem(400, "invalid_request");
    }

    @Test
    void aRunThatNeverStartedBeginsAndEnds() throws IOException {
        String runId = api.submit(Request.shell("true").with("pool", "unstaffed"));
        api.cancel(runId);
        Events events = Events.of(api, runId);

        assertThat(events.kinds()).containsExactly("RUN_STARTED", "RUN_ERROR");
        assertThat(events.all().getLast().path("code").asText()).isEqualTo("cancelled");
        assertThat(events.all().getLast().at("/metadata/run")).isEqualTo(api.show(runId));
        assertThat(Events.inTopic(reins, runId)).isEqualTo(events.all());
    }

    @Test
    void theStockClientRunsCodexUnderItsOwnNames() throws Exception {
        Reins.install("codex");
        JsonNode report = StockClient.run(List.of(Map.of(
                        "url",
                        api.url() + "/v1/ag-ui",
                        "token",
                        requireNonNull(api.token()),
                        "threadId",
                        "thread #1",
                        "runId",
                        "run #1",
                        "prompt",
                        "RUN: echo $((6 * 7))",
                        "forwardedProps",
                        Map.of("harness", "codex", "model", "scripted"))))
                .getFirst();
        List<JsonNode> events = report.path("events").valueStream().toList();
        JsonNode run = api.show(events.getFirst().at("/metadata/runId").asText());

        assertThat(report.path("complaints")).isEmpty();
        assertThat(List.of(events.getFirst(), events.getLast())).allSatisfy(event -> {
            assertThat(event.path("threadId").asText()).isEqualTo("thread #1");
            assertThat(event.path("runId").asText()).isEqualTo("run #1");
        });
        assertThat(run.path("threadId").asText()).isEqualTo(Sha256.hex("thread #1".getBytes(UTF_8)));
        assertThat(report.path("result")).isEqualTo(run.path("result"));
        assertThat(report.path("messages")).anySatisfy(message -> {
            assertThat(message.path("role").asText()).isEqualTo("tool");
            assertThat(message.path("content").asText()).contains("42");
        });
        assertThat(Events.inTopic(reins, run.path("runId").asText()).subList(1, events.size() - 1))
                .isEqualTo(events.subList(1, events.size() - 1));
    }

    @Test
    void theSameInputAgainFollowsTheSameRunAndBadInputIsNamed() {
        String input = """
                {"threadId": "t", "runId": "%s", "forwardedProps": {"harness": "exec", "command": ["cat"]}, "messages": [
                 {"role": "user", "content": "old"}, {"role": "user", "content": [{"type": "text", "text": "new"}]},
                 {"role": "assistant", "content": "ours"}]}""";
        String runId = "ag-ui-" + UUID.randomUUID();
        Events first = Events.parse(
                api.post("/v1/ag-ui", input.formatted(runId)).expect(200).text());

        assertThat(api.stdout(runId).text()).isEqualTo("new");
        assertThat(api.show(runId).path("threadId").asText()).isEqualTo("t");
        assertThat(Events.parse(api.post("/v1/ag-ui", input.formatted(runId)).text()))
                .isEqualTo(first);
        assertThat(api.post("/v1/ag-ui", input.replace("command", "comand")).problem(400, "invalid_request"))
                .contains("forwardedProps.comand");
        assertThat(api.post("/v1/ag-ui", input.replace("\"type\": \"text\"", "\"type\": \"image\""))
                        .text())
                .contains("unsupported");
        assertThat(api.post("/v1/ag-ui", "{}").problem(400, "invalid_request")).contains("threadId");
        api.withToken(null).post("/v1/ag-ui", input).expect(401);
    }

    private static ApiSocket attach(ApiSocket socket, String runId, String place) {
        return socket.send("{\"op\":\"attach\",\"view\":\"events\",\"runId\":\"%s\",%s}".formatted(runId, place));
    }

    private static List<JsonNode> frames(ApiSocket socket) throws InterruptedException {
        List<JsonNode> frames = new ArrayList<>();
        for (JsonNode frame = socket.next(); !frame.path("type").asText().equals("end"); frame = socket.next()) {
            assertThat(frame.path("type").asText()).as(frame::toString).isEqualTo("events");
            frames.add(frame);
        }
        return frames;
    }

    private static List<JsonNode> eventsOf(List<JsonNode> frames) {
        return frames.stream()
                .flatMap(frame -> frame.path("events").valueStream())
                .toList();
    }

    /** Without printing megabytes if they differ. */
    private static void assertSame(List<JsonNode> actual, List<JsonNode> expected) {
        assertThat(actual.stream().map(EventsIT::digest).toList())
                .isEqualTo(expected.stream().map(EventsIT::digest).toList());
    }

    private static String digest(JsonNode event) {
        return event.path("type").asText() + " " + event.hashCode();
    }
}
