package dev.reins.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class LocationsTest {
    @Test
    void aWorkspacePathHasOneSpelling() {
        assertThat(List.of("a/b", "./a//b/", "/workspace/a/./b"))
                .allSatisfy(
                        path -> assertThat(WorkspacePath.relative("path", path)).isEqualTo("a/b"));
    }

    @Test
    void aPathThatLeadsElsewhereIsRefused() {
        assertThat(List.of("", ".", "..", "a/../../b", "/a", "/workspace", "/workspace2/a", "/workspace/../a", "a\0"))
                .allSatisfy(path -> assertThatThrownBy(() -> WorkspacePath.relative("path", path))
                        .hasMessageStartingWith("`path`"));
    }

    @Test
    void aUrlNamesARemoteOrAHostPath() {
        assertThat(parse("acme/api.js")).isEqualTo(new RepositoryUrl.Remote("https://github.com/acme/api.js"));
        assertThat(parse("HTTPS://example.com/A@b")).isEqualTo(new RepositoryUrl.Remote("https://example.com/A@b"));
        assertThat(parse("/srv/a%20b")).isEqualTo(new RepositoryUrl.OnHost("/srv/a%20b"));
        assertThat(parse("FILE:///srv/my%20c++")).isEqualTo(new RepositoryUrl.OnHost("/srv/my c++"));
    }

    @Test
    void otherUrlsAreRefusedWithoutBeingQuoted() {
        assertThat(List.of(
                        "https://u:hidden@example.com/a",
                        "git://u:hidden@example.com/a",
                        "https://hidden@example.com/\u2028",
                        "hidden@example.com:a/b",
                        "-hidden/a",
                        "../hidden",
                        "/hidden\n",
                        "file:///hidden%0A",
                        "file:///hidden%"))
                .allSatisfy(url -> assertThatThrownBy(() -> parse(url))
                        .hasMessageStartingWith("`url`")
                        .hasMessageNotContaining("hidden"));
    }

    private static RepositoryUrl parse(String url) {
        return RepositoryUrl.parse("url", url);
    }
}
