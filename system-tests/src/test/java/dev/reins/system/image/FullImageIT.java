package dev.reins.system.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.Chromium;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The editor and the document tools of the target `full`. */
@Tag("image")
class FullImageIT {
    @TempDir
    static Path given;

    private static Box box;

    @BeforeAll
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    static void start() throws Exception {
        box = Box.of(SandboxImage.full(), given);
        box.bash("""
                echo '<p>High tide at noon</p>' >tides.html
                soffice -env:UserInstallation=file:///tmp/office --headless --convert-to 'docx:MS Word 2007 XML' tides.html
                """).successfully();
    }

    @AfterAll
    static void stop() {
        box.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "-", "it's $(a) \"b\" #1 %41 \\\n*.v2.DOCX"})
    void aDocumentOfAnyNameBecomesAPdfAndLeavesNothingBehind(String name) throws Exception {
        assertThat(box.bash("""
                cp tides.docx "./$1"
                scratch=$(mktemp -d)
                HOME=/nonexistent TMPDIR=$scratch /opt/reins/bin/to-pdf "$1" | pdftotext - -
                rmdir "$scratch"
                """, name).successfully()).startsWith("High tide at noon");
    }

    @Test
    void aDocumentRunsNoMacroAndPullsInNoOtherFile() throws Exception {
        Files.copy(
                Reins.ROOT.resolve("system-tests/src/test/resources/image/active.fodt"), given.resolve("active.fodt"));

        assertThat(box.bash("""
                echo 'the other file' >other.txt
                ffmpeg -nostdin -loglevel error -f lavfi -i testsrc=size=321x123 -frames 1 other.png
                /opt/reins/bin/to-pdf /given/active.fodt >active.pdf
                pdftotext active.pdf - && pdfimages -list active.pdf
                [ ! -e macro-ran ]
                """).successfully()).contains("as it was saved").doesNotContain("the other file", " 321 ");
    }

    @Test
    void aConversionThatFailsOrHangsSaysSoAndEnds() throws Exception {
        Exited damaged = box.bash("head -c 900 tides.docx >cut.docx; /opt/reins/bin/to-pdf cut.docx");
        Exited pipe = box.bash("mkfifo pipe.docx; /opt/reins/bin/to-pdf pipe.docx");
        Exited endless = box.bash("seq 5000000 >long.txt; REINS_PDF_SECONDS=1 /opt/reins/bin/to-pdf long.txt");

        assertThat(List.of(damaged, pipe, endless)).allMatch(result -> result.status() == 1);
        assertThat(damaged.output()).startsWith("to-pdf: LibreOffice cannot convert");
        assertThat(pipe.output()).startsWith("to-pdf: That is not a readable file");
        assertThat(endless.output()).startsWith("to-pdf: The conversion took over 1 seconds");
        Reins.eventually()
                .until(() -> box.bash("pgrep --runstates R,S,D soffice").status() == 1);
    }

    @Test
    void theEditorStartsOnceAndOpensOnTheWorkspace() throws Exception {
        List<String> answers = box.bash("""
                mkdir 'my work & more' && cd 'my work & more' && touch tide-table.txt
                /opt/reins/bin/service editor & /opt/reins/bin/service editor
                wait
                """).successfully().lines().toList();
        assertThat(answers).hasSize(2).containsOnly(answers.getFirst());
        String[] portAndPath = answers.getFirst().split(" ");
        box.bash("socat UNIX-LISTEN:/given/editor.sock,fork TCP:127.0.0.1:$1 &>/dev/null &", portAndPath[0])
                .successfully();
        Reins.eventually().until(() -> Files.exists(given.resolve("editor.sock")));

        ProcessBuilder viewer = Chromium.script("editor.mjs");
        viewer.command().addAll(List.of(given.resolve("editor.sock").toString(), portAndPath[1], "tide-table.txt"));
        assertThat(Exited.run(viewer, "").successfully()).isEqualTo("""
                {"tabs":["tide-table.txt"],"dialogs":0,"restricted":false,"elsewhere":[]}
                """);
    }

    @Test
    void theEditorEndsByItselfAndCanBeStartedAgain(@TempDir Path unused) throws Exception {
        try (var own = Box.of(SandboxImage.full(), unused)) {
            // It may end before it has answered.
            own.bash("REINS_EDITOR_SECONDS=2 /opt/reins/bin/service editor");
            Reins.eventually()
                    .until(() -> own.bash("pgrep --runstates R,S,D --full '[c]ode-server'")
                                    .status()
                            == 1);

            assertThat(own.bash("/opt/reins/bin/service editor").successfully()).matches("\\d+ /\\?folder=%2Ftmp\n");
        }
    }
}
