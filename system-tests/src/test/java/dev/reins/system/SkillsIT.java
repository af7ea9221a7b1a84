package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Where skills land. That each agent then shows them to its model is in the harnesses' contract. */
@ExtendWith(SharedServer.class)
class SkillsIT {
    /** Stands in for Codex, and lists on stderr what it was given. */
    private static final String LISTER = """
            find ~ -name .reins -prune -o -name SKILL.md -type f -printf '%h\\n' | while read -r skill; do
              echo "${skill##*/}: $(cd "$skill"; ls -A | xargs) $(head -c 4 "$skill/SKILL.md")"
            done | sort >&2
            cat "$(find ~ -name .reins -prune -o -path '*/linked/common' -print)" >&2 2>/dev/null
            grep -rs 's3cre[t]' ~ >&2
            """;

    private final Api api;

    @TempDir
    private Path pack;

    SkillsIT(Reins reins) {
        api = reins.api();
    }

    @Test
    void eachSkillOfAHostPackLoadsUnderItsOwnName() throws Exception {
        write("SKILL.md", "---\nname: 'top' # the root\n---\n");
        write("a/b/c/SKILL.md", "\uFEFF---\r\nname: \"deep\"\r\n---\r\nname: body\r\n");
        write("a/b/c/helper.sh", "");
        write("a/b/c/unnamed/SKILL.md", "Text");
        write("a/text.md", "---\nname: linked\n---\n");
        write("a/common", "common by link\n");
        Path linked = Files.createDirectory(pack.resolve("a/l"));
        Files.createSymbolicLink(linked.resolve("SKILL.md"), Path.of("../text.md"));
        Files.createSymbolicLink(linked.resolve("common"), Path.of("../common"));

        assertThat(listing(with(Map.of("url", pack.toString()))))
                .containsExactly(
                        "deep: SKILL.md helper.sh unnamed ---",
                        "linked: SKILL.md common ---",
                        "top: SKILL.md a ---",
                        "unnamed: SKILL.md Text",
                        "common by link");
    }

    @Test
    void packsComeFromPrivateRepositoriesAndTheWorkspaceAndStayOutOfThePatch() throws Exception {
        try (var git = new GitServer(pack, SharedServer.SECRET)) {
            write("other/SKILL.md", "");
            write("skills/remote/SKILL.md", "");
            git.commit("other/SKILL.md", "No");
            git.commit("skills/remote/SKILL.md", "Old");
            git.git("tag", "v1");
            git.commit("skills/remote/SKILL.md", "New");
            Request request = with(
                            Map.of("url", git.privateUrl(), "ref", "v1", "tokenSecret", "API_TOKEN", "path", "skills"),
                            Map.of("path", "mine/"))
                    .with("workspace.files", List.of(Map.of("path", "mine/own/SKILL.md", "content", "Own")))
                    // A clone in the sandbox would now hand the token over, or go astray.
                    .with("workspace.setup", List.of("git config --global url./nowhere.insteadOf " + git.privateUrl()));

            assertThat(listing(request)).containsExactly("own: SKILL.md Own", "remote: SKILL.md Old");
            assertThat(api.show(request.id()).at("/changes/files").asInt(-1)).isZero();
        }
    }

    @Test
    void aClashAnEmptyPackAndABadNameAreRefusedByFile() throws Exception {
        write("clash/one/SKILL.md", "---\nname: two\n---\n");
        write("clash/two/SKILL.md", "");
        write("empty/README.md", "");
        write("bad/SKILL.md", "---\nname: ../up\n---\n");

        assertRefused("clash", "clash/one/SKILL.md and ", "clash/two/SKILL.md are both named 'two'");
        assertRefused("empty", "empty holds no SKILL.md");
        assertRefused("bad", "bad/SKILL.md is named '../up'");
        assertRefused("absent", "absent is not a directory");
    }

    private void assertRefused(String path, String... words) {
        JsonNode error =
                api.run(with(Map.of("url", pack.toString(), "path", path))).path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo("setup_failed");
        assertThat(error.path("message").asText()).contains(words);
    }

    private static Request with(Object... packs) {
        return Request.codexStub(LISTER).with("workspace.skills", List.of(packs));
    }

    private List<String> listing(Request request) {
        api.run(request);
        return api.journal(request.id()).texts("stderr");
    }

    private void write(String path, String content) throws IOException {
        Files.createDirectories(pack.resolve(path).getParent());
        Files.writeString(pack.resolve(path), content);
    }
}
