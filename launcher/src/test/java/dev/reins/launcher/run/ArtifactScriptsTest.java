package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.artifacts.Manifest;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Artifact;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArtifactScriptsTest {
    @TempDir
    private Path workspace;

    @TempDir
    private Path home;

    private String run(List<String> argv) throws Exception {
        HostCommand result = HostCommand.run(
                new ProcessBuilder(argv).directory(workspace.toFile()),
                new byte[0],
                new TimeLimit("The script", Duration.ofMinutes(1)),
                "");
        assertThat(result.stderr()).isEmpty();
        assertThat(result.status()).isZero();
        return new String(result.stdout(), UTF_8);
    }

    private void shell(String script) throws Exception {
        run(List.of("sh", "-ec", script));
    }

    private Manifest list(long maxBytes, String... patterns) throws Exception {
        run(Scripts.matching("artifacts", List.of(home + "/list", "1000", Long.toString(maxBytes)), List.of(patterns)));
        return new Manifest(Files.readAllBytes(home.resolve("list/manifest")), maxBytes, Masker.NONE);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            *.png,       .h.png a.png é.png
            ?.png,       a.png é.png
            ??.png,      .h.png
            **/?.png,    a.png out/b.png out/deep/c.png é.png
            out/*,       out/[i](x)+.txt out/b.png
            out/**/*.png, out/b.png out/deep/c.png
            out/deep,    out/deep/c.png
            out/deep/**, out/deep/c.png
            out/[i](x)+.txt, out/[i](x)+.txt
            """)
    void patternsMatch(String pattern, String expected) throws Exception {
        shell(
                "mkdir -p out/deep .git; touch a.png axpng .h.png $(printf '\\303\\251').png out/b.png out/deep/c.png .git/d.png 'out/[i](x)+.txt'");

        assertThat(list(1, pattern).files()).map(Artifact::path).containsExactly(expected.split(" "));
    }

    @Test
    void filesAreKeptInOrderUpToTheBounds() throws Exception {
        shell("printf 123 | tee a b >/dev/null; printf 1 >c");
        Manifest large = list(4, "*");
        assertThat(large.files()).map(Artifact::path).containsExactly("a", "c");
        assertThat(large.faults()).singleElement().asString().contains("b was not kept", "maxGigabytes");

        String line = "file 0 " + "0".repeat(64) + " ";
        String many = IntStream.rangeClosed(0, Manifest.MAX_FILES)
                .mapToObj(i -> line + i + "\0")
                .collect(Collectors.joining());
        var forged = new Manifest((line + "../a\0" + line + "/a\0" + many).getBytes(UTF_8), 1, Masker.NONE);
        assertThat(forged.files())
                .hasSize(Manifest.MAX_FILES)
                .first()
                .extracting(Artifact::path)
                .isEqualTo("0");
        assertThat(forged.faults()).hasSize(2).asString().contains("garbled", "may have 1000");
    }

    @Test
    void thePatchLeavesOutArtifactsButNoChangeToWhatWasThere() throws Exception {
        List<String> patterns = List.of("out/*");
        String store = home + "/start";
        shell(
                "git init -q; mkdir out; echo old | tee out/tracked out/gone out/earlier >/dev/null; git add out/tracked out/gone");
        run(Scripts.matching("patch", List.of("mark", store, "false"), patterns));
        shell(
                "mkdir out/deep; rm out/gone; echo new | tee out/tracked out/earlier out/added 'out/a\nb' out/deep/source >/dev/null; git add out/added");

        String patch = run(Scripts.matching("patch", List.of("diff", store, "mark", "word"), patterns));

        assertThat(patch.lines().filter(line -> line.startsWith("diff")).map(line -> line.replaceFirst(".* b/", "")))
                .containsExactly("out/deep/source", "out/gone", "out/tracked");
    }

    @Test
    void aFileOfAnEarlierPatchIsStillExportedOnceItIsIgnoredUnlessAPatchDeletedIt() throws Exception {
        String store = home + "/start";
        shell("git init -q");
        for (String turn : List.of(
                "echo standing >'a\"\t.log'; ln -s target link.log; touch deleted.log",
                "rm deleted.log; echo '*.log' >.gitignore",
                "echo regenerated >deleted.log",
                "touch other")) {
            run(Scripts.argv("patch", "mark", store, "false"));
            shell(turn);
            run(Scripts.argv("patch", "diff", store, "mark", "word"));
        }

        run(Scripts.argv("patch", "export", store));

        assertThat(Path.of(store, "export"))
                .content()
                .contains("standing", "target")
                .doesNotContain("regenerated");
    }
}
