package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(SharedServer.class)
class HttpApiIT {
    private final Reins reins;
    private final Api api;

    HttpApiIT(Reins reins) {
        this.reins = reins;
        this.api = reins.api();
    }

    @Test
    void anIdIsAdmittedOnceAndThenBelongsToItsRequest() {
        Request request = Request.shell("echo hello").with("labels.kind", "greeting");

        Answer admitted = api.post("/v1/runs", request).expect(202);
        assertThat(admitted.header("Location")).isEqualTo("/v1/runs/" + request.id());
        assertThat(api.post("/v1/runs", request).expect(200).json().path("createdAt"))
                .isEqualTo(admitted.json().path("createdAt"));
        assertThat(api.post("/v1/runs", request.with("priority", 1)).problem(409, "conflict"))
                .contains(request.id());

        JsonNode run = api.awaitEnd(request.id(), "succeeded");
        assertThat(run.at("/labels/kind").asText()).isEqualTo("greeting");
        assertThat(Stream.of("createdAt", "startedAt", "finishedAt")
                        .map(time -> Instant.parse(run.path(time).asText()))
                        .toList())
                .isSorted();
        assertThat(run.valueStream()).noneMatch(JsonNode::isNull);
    }

    @Test
    void aRunGivesItsRequestAndAnyStretchOfItsJournalAndIsCounted() {
        Request request = Request.shell("seq 3000").with("policy.readOnly", true);
        long lastSeq = api.run(request).path("lastSeq").asLong();
        String run = "/v1/runs/" + request.id();
        api.post("/v1/runs", request.with("priority", 7)).problem(409, "conflict");

        JsonNode admitted = api.get(run + "/request").expect(200).json();
        assertThat(admitted.at("/command/2").asText()).isEqualTo("seq 3000");
        api.post("/v1/runs", admitted).expect(200);

        List<String> whole = api.get(run + "/journal").text().lines().toList();
        assertThat(api.get(run + "/journal?after=1500&until=1510").text().lines())
                .isEqualTo(whole.subList(1500, 1510));
        assertThat(api.get(run + "/journal?until=" + (lastSeq + 9)).text().lines())
                .isEqualTo(whole);
        assertThat(api.get(run + "/journal?after=7&until=7&follow=true")
                        .expect(200)
                        .text())
                .isEmpty();
        assertThat(api.get(run + "/journal?after=7&until=6").problem(400, "invalid_request"))
                .contains("until");

        JsonNode counts = api.get("/v1/counts").expect(200).json();
        assertThat(counts).hasSize(7);
        assertThat(counts.path("succeeded").asInt()).isPositive();
    }

    @Test
    void aRequestWithNoIdGetsOne() {
        String id = api.post("/v1/runs", "{\"harness\":\"exec\",\"command\":[\"true\"]}")
                .expect(202)
                .json()
                .path("runId")
                .asText();

        api.awaitEnd(id, "succeeded");
    }

    static Stream<Arguments> badRequests() {
        Request good = Request.shell("true");
        return Stream.of(
                Arguments.of("{}", "`harness`"),
                Arguments.of("{\"harness\":", "line 1"),
                Arguments.of("", "one JSON object"),
                Arguments.of(Request.of("exec"), "`command`"),
                Arguments.of(Request.of("codex"), "`prompt`"),
                Arguments.of(good.with("runId", "../up"), "`runId`"),
                Arguments.of(good.with("Prompt", "x"), "`prompt`"),
                Arguments.of(good.with("priority", "high"), "`priority`"),
                Arguments.of(good.with("limits.timeoutSeconds", 0), "`limits.timeoutSeconds`"),
                Arguments.of(good.with("env.1A", "x"), "`env.1A`"),
                Arguments.of(good.with("prompt", "@").toString().replace("@", "\\ud800"), "`prompt`"),
                Arguments.of(
                        good.with("workspace.files", List.of(Map.of("path", "../x", "content", ""))),
                        "`workspace.files[0].path`"));
    }

    @ParameterizedTest
    @MethodSource("badRequests")
    void aBadRequestIsRefusedNamingTheField(Object body, String field) {
        assertThat(api.post("/v1/runs", body).problem(400, "invalid_request")).contains(field);
    }

    @Test
    void aFieldThatCannotBeHonouredIsRefused() {
        Request request = Request.shell("true").with("model", "any");

        assertThat(api.post("/v1/runs", request).problem(400, "unsupported")).contains("`model`");
        api.get("/v1/runs/" + request.id()).problem(404, "not_found");
    }

    @Test
    void aRequestMayFillOneMebibyteAndNoMore() {
        Request empty = Request.shell("wc -c").with("prompt", "");
        int room = (1 << 20) - empty.toString().length();

        api.post("/v1/runs", empty.with("prompt", "x".repeat(room + 1))).problem(413, "too_large");
        assertThat(api.output(empty.with("prompt", "x".repeat(room)))).isEqualTo(room + "\n");
    }

    @Test
    void whatDoesNotExistIsNotFound() {
        for (String path : List.of(
                "/v1/runs/nobody", "/v1/runs/nobody/journal", "/v1/runs/nobody/stdout", "/v1/nothing", "/nothing")) {
            api.get(path).problem(404, "not_found");
        }
        api.post("/v1/runs/nobody/cancel", "").problem(404, "not_found");
        api.delete("/v1/runs/nobody").problem(404, "not_found");
        api.delete("/v1/runs").problem(405, "method_not_allowed");
    }

    @Test
    void aPositionPastTheEndIsRefusedWhileRunningAndAfter() throws IOException {
        try (var gate = new Gate()) {
            String id = api.submit(Request.shell("echo one; " + gate.pass()));
            String after = "/v1/runs/" + id + "/journal?after=";
            api.awaitLine(id, "stdout", "one");
            int soFar = api.journal(id).all().size();
            assertThat(api.get(after + soFar).expect(200).text()).isEmpty();
            api.get(after + (soFar + 1)).problem(416, "position_past_end");

            gate.open();
            long lastSeq = api.awaitEnd(id).path("lastSeq").asLong();
            assertThat(api.get(after + lastSeq + "&follow=true").expect(200).text())
                    .isEmpty();
            api.get(after + (lastSeq + 1)).problem(416, "position_past_end");
            api.get(after + "-1").problem(400, "invalid_request");
            api.get(after + 0, "Accept", "text/event-stream", "Last-Event-ID", String.valueOf(lastSeq))
                    .expect(204);
        }
    }

    @Test
    void allButTheProbesNeedTheToken() {
        for (Api stranger : List.of(api.withToken(null), api.withToken("wrong"))) {
            for (Answer answer : List.of(
                    stranger.get("/v1/runs"),
                    stranger.get("/v1/runs?token=" + api.token()),
                    stranger.get("/v1/runs/any/journal"),
                    stranger.post("/v1/runs", Request.shell("true")),
                    stranger.post("/v1/runs/any/cancel", ""),
                    stranger.delete("/v1/runs/any"))) {
                answer.problem(401, "unauthorized");
                assertThat(answer.header("WWW-Authenticate")).isEqualTo("Bearer");
            }
            stranger.get("/healthz").expect(200);
            Reins.eventually().untilAsserted(() -> stranger.get("/readyz").expect(200));
        }
    }

    @Test
    void theListFiltersAndPagesNewestFirst() {
        List<String> ids = IntStream.range(0, 5)
                .mapToObj(i -> api.run(Request.shell("exit " + i % 2)
                                .with("labels", Map.of("suite", "a=list", "half", i < 2 ? "early" : "late")))
                        .path("runId")
                        .asText())
                .toList();
        String list = "/v1/runs?label=suite=a=list";

        assertThat(idsOf(api.get(list).json())).isEqualTo(ids.reversed());
        assertThat(idsOf(api.get(list + "&status=failed").json())).containsExactly(ids.get(3), ids.get(1));
        assertThat(idsOf(api.get(list + "&status=succeeded&label=half=early").json()))
                .containsExactly(ids.get(0));
        assertThat(api.get(list + "&threadId=none").json()).isEqualTo(Api.parse("{\"runs\":[]}"));

        List<List<String>> pages = new ArrayList<>();
        String cursor = "";
        do {
            JsonNode page =
                    api.get(list + "&limit=2&cursor=" + cursor).expect(200).json();
            pages.add(idsOf(page));
            cursor = page.path("nextCursor").asText();
        } while (!cursor.isEmpty());
        assertThat(pages)
                .containsExactly(List.of(ids.get(4), ids.get(3)), List.of(ids.get(2), ids.get(1)), List.of(ids.get(0)));
    }

    @ParameterizedTest
    @CsvSource({"status=asleep,status", "limit=0,limit", "label=bare,label", "cursor=x,cursor", "colour=red,colour"})
    void aBadQueryIsRefusedNamingTheParameter(String query, String parameter) {
        assertThat(api.get("/v1/runs?" + query).problem(400, "invalid_request")).contains("`" + parameter + "`");
    }

    @Test
    void deletingTombstonesTheJournalAndKeepsTheIdTaken() throws IOException {
        try (var gate = new Gate()) {
            Request request = Request.shell("seq 100; " + gate.pass()).with("labels.suite", "delete");
            String path = "/v1/runs/" + api.submit(request);
            api.delete(path).problem(409, "run_not_finished");
            gate.open();
            long lastSeq = api.awaitEnd(request.id()).path("lastSeq").asLong();

            api.delete(path).expect(204);

            api.get(path).problem(404, "not_found");
            api.get(path + "/journal").problem(404, "not_found");
            assertThat(idsOf(api.get("/v1/runs?label=suite=delete").json())).isEmpty();
            api.post("/v1/runs", request).problem(409, "run_erased");
            Reins.eventually().untilAsserted(() -> {
                Map<String, byte[]> latest = new HashMap<>();
                reins.kafka()
                        .records("reins.journal", request.id())
                        .forEach(record -> latest.put(record.key(), record.value()));
                assertThat(latest.values()).hasSize((int) lastSeq + 1).containsOnlyNulls();
            });
            assertThat(reins.kafka()
                            .records("reins.runs", request.id())
                            .getLast()
                            .value())
                    .isNull();
        }
    }

    private static List<String> idsOf(JsonNode page) {
        return page.path("runs")
                .valueStream()
                .map(run -> run.path("runId").asText())
                .toList();
    }
}
