package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.ApiSocket;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.net.http.WebSocketHandshakeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class WebSocketIT {
    private final Api api;

    WebSocketIT(Reins reins) {
        api = reins.api();
    }

    @Test
    void aBrowserAuthenticatesInItsFirstFrame() throws Exception {
        try (var socket = api.withToken(null).socket()) {
            Request request = Request.shell("echo hello");
            assertError(socket.send(request.asSubmit()), "unauthorized");
            assertError(socket.send("{\"op\":\"auth\",\"token\":\"wrong\"}"), "unauthorized");
            api.get("/v1/runs/" + request.id()).problem(404, "not_found");

            socket.send("{\"op\":\"auth\",\"token\":\"%s\"}".formatted(api.token()))
                    .next("ok");
            assertThat(socket.send(request.asSubmit())
                            .next("run")
                            .at("/run/runId")
                            .asText())
                    .isEqualTo(request.id());
            assertThat(socket.untilEnd().texts("stdout")).containsExactly("hello");
        }
    }

    @Test
    void aWrongTokenInTheHeaderFailsTheHandshake() {
        assertThatThrownBy(() -> api.withToken("wrong").socket())
                .cause()
                .isInstanceOfSatisfying(
                        WebSocketHandshakeException.class,
                        refused ->
                                assertThat(refused.getResponse().statusCode()).isEqualTo(401));
    }

    @Test
    void runsShareASocketAndEachReplyRepeatsItsRequestsId() throws Exception {
        try (var socket = api.socket()) {
            socket.send("{\"op\":\"submit\",\"id\":1,\"request\":%s}".formatted(Request.shell("echo first")));
            socket.send("{\"op\":\"submit\",\"id\":\"two\",\"request\":%s}".formatted(Request.shell("echo second")));
            Map<String, List<JsonNode>> entries = Map.of("1", new ArrayList<>(), "\"two\"", new ArrayList<>());
            for (int ended = 0; ended < 2; ) {
                JsonNode frame = socket.next();
                assertThat(entries)
                        .as(frame::toString)
                        .containsKey(frame.path("id").toString());
                frame.path("entries").forEach(entries.get(frame.path("id").toString())::add);
                ended += frame.path("type").asText().equals("end") ? 1 : 0;
            }

            assertThat(new Entries(entries.get("1")).texts("stdout")).containsExactly("first");
            assertThat(new Entries(entries.get("\"two\"")).texts("stdout")).containsExactly("second");
        }
    }

    @Test
    void nothingOfARunFollowsItsDetach() throws Exception {
        try (var gate = new Gate();
                var socket = api.socket()) {
            String id = api.submit(Request.shell(gate.pass() + "; echo unseen"));
            socket.attach(id, 0).next("entries");
            socket.send("{\"op\":\"detach\",\"runId\":\"%s\"}".formatted(id));
            assertThat(socket.skipEntries().path("type").asText()).isEqualTo("ok");

            gate.open();
            api.awaitEnd(id, "succeeded");
            assertError(socket.attach("nobody", 0), "not_found");
        }
    }

    @Test
    void aWatchSendsEachChangeOfTheRunsWithItsLabels() throws Exception {
        try (var socket = api.socket()) {
            socket.send("{\"op\":\"watch\",\"labels\":{\"suite\":\"watch\"}}").next("ok");
            api.run(Request.shell("true").with("labels.suite", "another"));
            String id = api.submit(Request.shell("true").with("labels.suite", "watch"));

            List<String> statuses = new ArrayList<>();
            while (!statuses.contains("succeeded")) {
                JsonNode run = socket.next("run").path("run");
                assertThat(run.path("runId").asText()).isEqualTo(id);
                statuses.add(run.path("status").asText());
            }
            // A run's admission and its first entries may reach the fold in either order.
            assertThat(List.of("queued", "preparing", "running", "succeeded"))
                    .endsWith(statuses.stream().distinct().toArray(String[]::new));
        }
    }

    @Test
    void aCancelSentStraightAfterItsSubmitDoesNotOvertakeIt() throws Exception {
        try (var agent = new Gate();
                var socket = api.socket()) {
            Request request = Request.shell(agent.pass()).with("workspace.setup", List.of("sleep 600"));
            socket.send(request.asSubmit()).send("{\"op\":\"cancel\",\"runId\":\"%s\"}".formatted(request.id()));

            socket.next("run");
            assertThat(Stream.of(socket.skipEntries(), socket.skipEntries())
                            .map(frame -> frame.path("type").asText()))
                    .containsExactlyInAnyOrder("ok", "end");
            api.awaitEnd(request.id(), "cancelled");
            assertThat(agent.arrivals()).isZero();
        }
    }

    @Test
    void errorsLeaveTheSocketOpen() throws Exception {
        Request finished = Request.shell("echo still here");
        api.run(finished);
        try (var socket = api.socket()) {
            for (String frame : List.of(
                    "not JSON",
                    "[]",
                    "null",
                    "{}",
                    "{\"op\":\"dance\"}",
                    "{\"op\":\"attach\"}",
                    "{\"op\":\"submit\"}",
                    "{\"op\":\"watch\",\"colour\":1}",
                    "[".repeat(5000))) {
                assertError(socket.send(frame), "invalid_request");
            }
            assertError(socket.attach(finished.id(), -1), "invalid_request");
            assertError(socket.attach(finished.id(), 1000), "position_past_end");
            assertError(socket.send(finished.with("priority", 1).asSubmit()), "conflict");
            assertError(socket.send(finished.with("prompt", "x".repeat(1 << 20)).asSubmit()), "too_large");
            assertThat(assertError(socket.send("{\"op\":\"cancel\",\"id\":7,\"runId\":\"nobody\"}"), "not_found")
                            .path("id")
                            .asInt())
                    .isEqualTo(7);

            assertThat(socket.attach(finished.id(), 0).untilEnd().texts("stdout"))
                    .containsExactly("still here");
        }
    }

    private static JsonNode assertError(ApiSocket socket, String code) throws InterruptedException {
        JsonNode error = socket.next("error");
        assertThat(error.path("code").asText()).as(error::toString).isEqualTo(code);
        assertThat(error.path("message").asText()).isNotEmpty();
        return error;
    }
}
