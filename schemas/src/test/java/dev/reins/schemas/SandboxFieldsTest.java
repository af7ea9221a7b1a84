package dev.reins.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxFieldsTest {
    @ParameterizedTest
    @ValueSource(strings = {"ffmpeg", "g++", "python3.12-venv", "libc6:i386", "jq=1:1.7~rc1-6+deb13u1", "ImageMagick"})
    void aPackageIsAName(String name) {
        assertThatCode(() -> check("workspace", Map.of("packages", List.of(name))))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "-y", "a b", "a;b", "$(a)", "a\n", "sudo-", "a=1-", "./a.deb", "a*", "?all", "http://a/b"})
    void anythingElseIsNoPackage(String name) {
        assertThatThrownBy(() -> check("workspace", Map.of("packages", List.of("jq", name))))
                .hasMessageStartingWith("`workspace.packages[1]`");
    }

    @Test
    void anImageIsANameAndComesWithoutASnapshot() {
        check("sandbox", Map.of("image", "registry.example.com:5000/a/b_c@sha256:0f"));
        for (Map<String, String> sandbox : List.of(
                Map.of("image", ""),
                Map.of("image", "a/../b"),
                Map.of("image", "a?b"),
                Map.of("image", "a", "snapshot", "b"))) {
            assertThatThrownBy(() -> check("sandbox", sandbox)).hasMessageStartingWith("`sandbox.image`");
        }
    }

    @Test
    void aPortHasANumberAndANameOfItsOwn() {
        check("sandbox", Map.of("ports", Map.of("web", 3000, "api-2", 65_535)));
        Map.of("browser", 1, "editor", 1, "Web", 1, "a/b", 1, "", 1, "low", 0, "high", 65_536)
                .forEach((name, port) -> assertThatThrownBy(() -> check("sandbox", Map.of("ports", Map.of(name, port))))
                        .hasMessageStartingWith("`sandbox.ports." + name + "`"));
    }

    @Test
    void aReadOnlyRunIsRefusedWhereTheAgentCouldBecomeRoot() {
        RunRequest request = Json.read(
                Json.bytes(Map.of("harness", "codex", "prompt", "Hi", "policy", Map.of("readOnly", true))),
                RunRequest.class);
        assertThat(new Offer(true, false, true, true, false, false, List.of(), List.of(), null).lack(request))
                .map(Offer.Lack::field)
                .contains("policy.readOnly");
        assertThat(Offer.UNSTATED.lack(request)).isEmpty();
    }

    private static void check(String section, Object value) {
        RequestValidator.check(
                Json.read(Json.bytes(Map.of("harness", "codex", "prompt", "Hi", section, value)), RunRequest.class));
    }
}
