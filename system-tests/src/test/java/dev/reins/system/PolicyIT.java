package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Policies, with the pinned Codex. Where a command runs, it prints a word that its own text does not hold. */
@ExtendWith(SharedServer.class)
class PolicyIT {
    @BeforeAll
    static void install() throws Exception {
        Reins.install("codex");
    }

    @Test
    void defaultAskTakesAnswersByHttpWebSocketAndTopic(Reins reins) throws Exception {
        Api api = reins.api();
        String run = api.submit(Request.codex("RUN: touch a\nRUN: touch b\nRUN: touch c\nRUN: ls -m")
                .with("policy.default", "ask")
                .with("policy.commands.allow", List.of("ls *")));
        String approve = "{\"op\":\"approve\",\"runId\":\"%s\",\"approvalId\":\"%s\",\"allow\":%s}";

        api.post("/v1/runs/%s/approvals/%s".formatted(run, awaitApproval(api, run, "touch a")), "{\"allow\":true}");
        try (var socket = api.socket()) {
            socket.send(approve.formatted(run, awaitApproval(api, run, "touch b"), false))
                    .next("ok");
        }
        var kafka = reins.kafka();
        kafka.command(approve.formatted(run, "mistyped", false).getBytes(UTF_8));
        kafka.command(
                approve.formatted(run, awaitApproval(api, run, "touch c"), true).getBytes(UTF_8));

        assertThat(api.awaitEnd(run, "succeeded").path("approvals")).isEmpty();
        assertThat(api.show(run).path("warnings").toString()).containsOnlyOnce("named no approval");
        assertThat(api.stdout(run).text()).contains("a, c");
        assertThat(rulings(api, run))
                .containsExactly(
                        "ask touch a",
                        "allow touch a",
                        "ask touch b",
                        "deny touch b",
                        "ask touch c",
                        "allow touch c",
                        "allow ls -m");
    }

    @Test
    void defaultDenyRunsOnlyWhatIsAllowed(Reins reins) {
        Api api = reins.api();
        Request request = Request.codex("RUN: touch a && mkdir b\nRUN: touch c d && ls -m")
                .with("policy.default", "deny")
                .with("policy.commands.allow", List.of("touch *", "ls *"));
        assertThat(api.output(request)).contains("c, d").doesNotContain("a, ");
        assertThat(rulings(api, request.id())).containsExactly("deny touch a && mkdir b", "allow touch c d && ls -m");
    }

    @Test
    void readOnlyHoldsForTheAgentButNotForSetup(Reins reins) {
        Request request = Request.shell("touch b 2>&1; rm a 2>&1; touch ~/c && ls")
                .with("workspace.setup", List.of("touch a"))
                .with("policy.readOnly", true);
        assertThat(reins.api().output(request).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("Read-only file system"),
                        line -> assertThat(line).contains("Read-only file system"),
                        line -> assertThat(line).isEqualTo("a"));
    }

    @Test
    void anApprovalOutlastsAKillAndPlainCommandsRunMeanwhile() throws Exception {
        try (var reins = new Reins("policy").start();
                var killed = new Gate();
                var workedOn = new Gate()) {
            String waiting = reins.api().submit(asking("RUN: touch a b\nRUN: ls -m"));
            String working = reins.api()
                    .submit(asking("RUN: bash one\nRUN: ./two\nRUN: touch c d\nRUN: ls -m c d")
                            .with(
                                    "workspace.setup",
                                    List.of(
                                            "cat >one <<'END'\n%s\nEND".formatted(killed.pass()),
                                            "cat >two <<'END'\n#!/bin/bash\n%s\nEND\nchmod +x two"
                                                    .formatted(workedOn.pass()))));
            String approval = awaitApproval(reins.api(), waiting, "touch a b");
            killed.awaitArrival();

            reins.kill();
            killed.open();
            workedOn.awaitArrival();
            workedOn.open();
            Api api = reins.start().api();

            assertThat(awaitApproval(api, waiting, "touch a b")).isEqualTo(approval);
            api.post("/v1/runs/%s/approvals/%s".formatted(waiting, approval), "{\"allow\":true}");
            api.post(
                    "/v1/runs/%s/approvals/%s".formatted(working, awaitApproval(api, working, "touch c d")),
                    "{\"allow\":true}");
            api.awaitEnd(waiting, "succeeded");
            api.awaitEnd(working, "succeeded");
            assertThat(rulings(api, waiting)).containsExactly("ask touch a b", "allow touch a b");
            assertThat(api.stdout(waiting).text()).contains("a, b");
            assertThat(api.stdout(working).text()).contains("c, d");
        }
    }

    private static Request asking(String prompt) {
        return Request.codex(prompt).with("policy.commands.ask", List.of("touch *"));
    }

    private static String awaitApproval(Api api, String runId, String command) {
        JsonNode run = Reins.eventually()
                .until(
                        () -> api.show(runId),
                        state -> state.at("/approvals/0/command").asText().equals(command));
        assertThat(run.path("status").asText()).isEqualTo("waiting");
        return run.at("/approvals/0/id").asText();
    }

    private static List<String> rulings(Api api, String runId) {
        return api.journal(runId).texts("approval").stream()
                .map(Api::parse)
                .map(ruling -> ruling.path("decision").asText() + " "
                        + ruling.path("command").asText())
                .toList();
    }
}
