package dev.reins.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishingTest {
    private static final Map<String, String> SOURCE = Map.of("url", "acme/api", "tokenSecret", "GH");

    @ParameterizedTest
    @ValueSource(strings = {"main", "agent/1234", "fix/#7-a.b_c", "me@2", "HEADS"})
    void aBranchIsOneThatGitAllows(String branch) {
        assertThat(Publishing.branch(checked(SOURCE, Map.of("branch", branch), Map.of())))
                .isEqualTo(branch);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-f",
                "a:b",
                "a b",
                "a..b",
                "/a",
                "a/",
                "a//b",
                "a.",
                ".a",
                "a/.b",
                "a.lock",
                "a.lock/b",
                "HEAD",
                "@",
                "a@{1}",
                "refs/tags/v1",
                "a\n",
                "a*"
            })
    void anythingElseIsNoBranch(String branch) {
        assertThatThrownBy(() -> checked(SOURCE, Map.of("branch", branch), Map.of()))
                .hasMessageStartingWith("`publish.branch`");
    }

    @Test
    void theDefaultBranchIsTheThreadsOrTheRuns() {
        assertThat(Publishing.branch(checked(SOURCE, Map.of(), Map.of("runId", "r"))))
                .isEqualTo("reins/r");
        assertThat(Publishing.branch(checked(SOURCE, Map.of(), Map.of("runId", "r", "threadId", "t"))))
                .isEqualTo("reins/t");
        assertThatThrownBy(() -> checked(SOURCE, Map.of(), Map.of("runId", "r.lock")))
                .hasMessageStartingWith("`publish.branch` is required");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/home/me/api", "file:///api", "git://example.com/api", "https://example.com/api?a"})
    void onlyAnHttpSourceIsPushedTo(String url) {
        assertThatThrownBy(() -> checked(Map.of("url", url), Map.of(), Map.of()))
                .hasMessageContaining("needs an https or http URL");
    }

    @Test
    void contradictionsAndMalformedFieldsAreRefused() {
        assertThatThrownBy(() -> checked(SOURCE, Map.of(), Map.of("workspace", Map.of())))
                .hasMessageContaining("needs a `workspace.source`");
        assertThatThrownBy(() -> checked(SOURCE, Map.of(), Map.of("secrets", List.of("GH"))))
                .hasMessageContaining("the agent could get it");
        assertThatThrownBy(() -> checked(SOURCE, Map.of("message", " \r\n"), Map.of()))
                .hasMessageStartingWith("`publish.message`");
        for (String author : List.of("Bot", "<a@b>", "Bot <a@b>\nparent x", "A <b> <c>")) {
            assertThatThrownBy(() -> checked(SOURCE, Map.of("author", author), Map.of()))
                    .hasMessageStartingWith("`publish.author`");
        }
    }

    private static RunRequest checked(
            Map<String, String> source, Map<String, String> publish, Map<String, Object> more) {
        Map<String, Object> fields = new HashMap<>(
                Map.of("harness", "codex", "prompt", "Hi", "workspace", Map.of("source", source), "publish", publish));
        fields.putAll(more);
        RunRequest request = Json.read(Json.bytes(fields), RunRequest.class);
        RequestValidator.check(request);
        return request;
    }
}
