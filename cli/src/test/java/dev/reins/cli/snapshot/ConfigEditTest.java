package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigEditTest {
    private static final List<String> FIELD = List.of("providers", "docker", "image");

    /** A ¶ ends a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `# 🐎 image: old¶providers:¶  docker:¶    image:   old  # why¶¶` | `# 🐎 image: old¶providers:¶  docker:¶    image:   a/b:c  # why¶¶`
            providers: {docker: {image: old, cpus: 1}}         | providers: {docker: {image: a/b:c, cpus: 1}}
            providers: {"docker": {'image': 'old'}}            | providers: {"docker": {'image': 'a/b:c'}}
            providers: {docker: {image: "old"}}                | providers: {docker: {image: "a/b:c"}}
            providers: {docker: {}}                            | providers: {docker: { image: "a/b:c" }}
            providers: { local: {} }                           | providers: { docker: { image: "a/b:c" }, local: {} }
            providers:¶  docker: # soon¶kafka: {}¶             | providers:¶  docker: { image: "a/b:c" } # soon¶kafka: {}¶
            providers: ~¶                                      | providers: { docker: { image: "a/b:c" } }¶
            providers:¶    # paths¶    local: {}¶              | providers:¶    docker:¶      image: "a/b:c"¶    # paths¶    local: {}¶
            ---¶secrets: {image: {env: X}}                     | ---¶secrets: {image: {env: X}}¶providers:¶  docker:¶    image: "a/b:c"¶
            `# nothing yet¶`                                   | `# nothing yet¶providers:¶  docker:¶    image: "a/b:c"¶`
            """)
    void everyOtherByteIsKept(String before, String after) throws IOException {
        for (String lineEnd : List.of("\n", "\r\n")) {
            assertThat(set(before.replace("¶", lineEnd), false)).isEqualTo(after.replace("¶", lineEnd));
            for (Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
                assertThat(ConfigEdit.set(
                                ("\uFEFF" + before.replace("¶", lineEnd)).getBytes(charset), false, FIELD, "a/b:c"))
                        .isEqualTo(("\uFEFF" + after.replace("¶", lineEnd)).getBytes(charset));
            }
        }
    }

    @Test
    void jsonStaysJson() throws IOException {
        assertThat(set("{\n\t\"providers\":{\"docker\":null}\n}", true))
                .isEqualTo("{\n\t\"providers\":{\"docker\":{ \"image\": \"a/b:c\" }}\n}");
    }

    @Test
    void anEditThatWouldChangeAnythingElseIsRefused() {
        assertThatThrownBy(() -> set("providers:\n  docker:\n    image: >-\n      old\n    cpus: 1\n", false))
                .hasMessageContaining("by hand");
    }

    @Test
    void aLinkAndTheFilesModeAreKept(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("real.yaml"), "");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(directory.resolve("link.yaml"), file);

        ConfigFile.set(link, FIELD, "a/b:c");

        assertThat(link).isSymbolicLink().content().contains("a/b:c");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
        assertThat(directory.toFile().list()).hasSize(2);
    }

    private static String set(String text, boolean json) throws IOException {
        return new String(ConfigEdit.set(text.getBytes(UTF_8), json, FIELD, "a/b:c"), UTF_8);
    }
}
