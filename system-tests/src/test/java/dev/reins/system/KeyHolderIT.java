package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Codex, and a model that answers only to the real key. */
class KeyHolderIT {
    /** It says that it could search by finding a secret that it does have. Neither value is in the command. */
    private static final String SEARCH = """
            RUN: everything() { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; \
            find / \\( -path /proc -o -path /sys -o -path /dev -o -path /usr -o -path /opt \\) -prune -o -type f -print0 | xargs -0 cat; }; \
            everything 2>/dev/null | grep -aoE 'model-key-[0-9a-f]{8}|s3cret-[0-9a-f]|pu5h-[0-9a-f]' | cut -c1-5 | sort -u | sed 's/^/found:/'""";

    @AutoClose
    private static SpyModel model;

    @AutoClose
    private static Reins reins;

    @BeforeAll
    static void start() throws Exception {
        Reins.install("codex");
        model = new SpyModel().up();
        reins = new Reins("key-holder")
                .env("KEY_SOURCE", SpyModel.KEY)
                .env("TOKEN_SOURCE", SharedServer.SECRET)
                .env("PUSH_SOURCE", SharedServer.PUSH_TOKEN)
                .config(Docker.config("local", "docker") + """
                        secrets: { MODEL_KEY: { env: KEY_SOURCE }, API_TOKEN: { env: TOKEN_SOURCE }, PUSH: { env: PUSH_SOURCE } }
                        models:
                          codex: { baseUrl: '%1$s', keySecret: MODEL_KEY, prices: { inputPerMillion: 1000, outputPerMillion: 10000 } }
                          grok: { baseUrl: '%1$s', keySecret: MODEL_KEY }
                          claude-code: { baseUrl: '%1$s', keySecret: MODEL_KEY, keyHolder: false }
                        """.formatted(model.baseUrl()))
                .start();
    }

    @Test
    void agentsFindNoKeyAndTheirCapsHoldWithNoLauncherAlive(@TempDir Path repository) throws Exception {
        // The first run copies Codex to the engine, for longer than another Codex would wait at a gate.
        String first = reins.api().submit(Docker.on(codex("Hello")));
        Reins.eventually()
                .atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> reins.api().show(first).has("finishedAt"));
        reins.api().awaitEnd(first, "succeeded");
        try (var gate = new Gate();
                var after = new Gate();
                var git = new GitServer(repository, SharedServer.PUSH_TOKEN)) {
            git.commit("file", "one\n");
            Request local = codex(SEARCH, "RUN: " + gate.pass(), SEARCH, "RUN: echo two >>file; " + after.pass())
                    .with("workspace.source", Map.of("url", git.privateUrl(), "tokenSecret", "PUSH"))
                    .with("publish", Map.of())
                    .with("secrets", List.of("API_TOKEN"));
            Request docker = Docker.on(local.with("runId", local.id() + "-docker"));
            Request looping = codex("RUN: echo kept > note.txt; " + gate.pass(), "RUN: true\n".repeat(50))
                    .with("limits.maxCostUsd", 0.7);
            Stream.of(local, docker, looping).forEach(reins.api()::submit);
            Reins.eventually().until(() -> gate.arrivals() == 3);

            reins.kill();
            gate.open();
            Reins.eventually().until(() -> after.arrivals() == 2 && model.calls(looping.id()) == 3);
            after.open();
            Api api = reins.start().api();

            for (Request searcher : List.of(local, docker)) {
                JsonNode run = api.awaitEnd(searcher.id(), "succeeded");
                assertThat(run.path("result").asText())
                        .containsPattern("(?s)found:s3cre.*found:s3cre")
                        .doesNotContain("found:model", "found:pu5h");
                assertThat(run.at("/published/commit").asText())
                        .isEqualTo(git.git("rev-parse", "reins/" + searcher.id()));
                assertThat(run.path("usage"))
                        .isEqualTo(Api.parse("{\"inputTokens\":500,\"outputTokens\":100,\"costUsd\":1.5}"));
            }
            JsonNode stopped = api.awaitEnd(looping.id(), "failed");
            assertThat(stopped.at("/error/code").asText()).isEqualTo("budget_exceeded");
            assertThat(stopped.at("/usage/costUsd").asDouble()).isEqualTo(0.9);
            assertThat(model.calls(looping.id())).isEqualTo(3);
            assertThat(api.get("/v1/runs/%s/patch".formatted(looping.id())).text())
                    .contains("+kept");
        }
    }

    @Test
    void aHolderThatDiesIsStartedAgainAndACancelledRunHasItsUsage() throws Exception {
        Api api = reins.api();
        try (var gate = new Gate();
                var after = new Gate()) {
            String id = api.submit(codex("RUN: " + gate.pass(), "RUN: " + after.pass()));
            gate.awaitArrival();
            Path holder = Path.of(held(id).path("directory").asText());
            long first = pidOf(holder);

            ProcessHandle.of(first).orElseThrow().destroyForcibly();
            Reins.eventually().until(() -> pidOf(holder) != first);
            gate.open();
            after.awaitArrival();
            Reins.eventually().until(() -> api.show(id).at("/usage/inputTokens").asLong() > 0);
            api.cancel(id);

            JsonNode run = api.awaitEnd(id, "cancelled");
            assertThat(run.at("/usage/inputTokens").asLong()).isEqualTo(200);
            assertThat(Events.of(api, id).all().toString()).containsOnlyOnce("\"running\"");
            assertThat(holder.resolve("passes").resolve(held(id).path("passId").asText() + ".grant"))
                    .doesNotExist();
        }
    }

    @Test
    void anAgentPastItsCapIsStoppedInTheMiddleOfACommand() throws IOException {
        try (var never = new Gate()) {
            JsonNode run = reins.api()
                    .run(codex("RUN: " + never.pass()).with("model", "scripted").with("limits.maxTokens", 50));

            assertThat(run.at("/error/message").asText()).contains("120 tokens", "limits.maxTokens is 50");
        }
    }

    @Test
    void aCapThatCannotBeEnforcedIsRefused() {
        Api api = reins.api();
        Request capped = codex("Hello").with("limits.maxCostUsd", 1);

        assertThat(api.post("/v1/runs", capped.with("harness", "grok")).problem(400, "unsupported"))
                .contains("models.grok.prices");
        assertThat(api.post("/v1/runs", capped.with("harness", "claude-code")).problem(400, "unsupported"))
                .contains("keyHolder");
        assertThat(api.post("/v1/runs", Request.shell("true").with("limits.maxTokens", 1))
                        .problem(400, "unsupported"))
                .contains("exec");
        assertThat(api.post("/v1/runs", capped.with("limits.maxCostUsd", 0)).problem(400, "invalid_request"))
                .contains("limits.maxCostUsd");
    }

    private static Request codex(String... lines) {
        Request request = Request.of("codex");
        return request.with("prompt", String.join("\n", lines) + "\n" + request.id());
    }

    private static JsonNode held(String id) {
        return reins.api().journal(id).texts("control").stream()
                .map(Api::parse)
                .filter(note -> note.has("passId"))
                .findFirst()
                .orElseThrow();
    }

    private static long pidOf(Path holder) throws IOException {
        return Api.parse(Files.readString(holder.resolve("holder.json")))
                .path("pid")
                .asLong();
    }
}
