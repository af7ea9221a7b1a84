package dev.reins.cli.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageInputsTest {
    private static final Path SHIPPED = Path.of("../image/sandbox");
    private static final String DIGEST = "sha256:" + Sha256.hex(new byte[0]);

    @TempDir
    Path folder;

    @BeforeEach
    void pinEverything() throws IOException {
        write("Dockerfile", "FROM ${BASE}\n");
        pins(DIGEST, "20250101T000000Z");
    }

    private void pins(String digest, String date) throws IOException {
        write("pins.json", """
                {"images": {"BASE": {"name": "localhost/base:1", "digest": "%s"}}, "aptDate": "%s"}""".formatted(digest, date));
    }

    private void write(String name, String content) throws IOException {
        Files.writeString(folder.resolve(name), content);
    }

    @Test
    void theShippedImageLacksAtMostWhatTakesARegistryToResolve() {
        assertThat(ImageInputs.unpinned(SHIPPED))
                .allMatch(fault -> fault.startsWith("The image docker.io/") || fault.startsWith("aptDate"));
    }

    @Test
    void theInputsIncludeTheLaunchersOwnLocksOfTheRedistributableHarnesses() {
        Path locks = Path.of("../harnesses/src/main/resources/pins");
        assertThat(ImageInputs.paths(SHIPPED))
                .containsExactly(SHIPPED, locks.resolve("codex"), locks.resolve("codex-acp"), locks.resolve("grok"));
        assertThat(ImageInputs.buildArguments(SHIPPED))
                .contains("--build-context=grok=" + locks.resolve("grok").toAbsolutePath())
                .endsWith(SHIPPED.toAbsolutePath().toString());
    }

    @ParameterizedTest
    @CsvSource({"'', ''", "latest, yesterday", "sha256:abc, 29990101T000000Z", "sha256:, 20250231T000000Z"})
    void aBadDigestOrDateIsAFaultAndNoArgument(String digest, String date) throws IOException {
        assertThat(ImageInputs.unpinned(folder)).isEmpty();
        pins(digest, date);

        assertThat(ImageInputs.unpinned(folder))
                .hasSize(2)
                .allMatch(fault -> fault.endsWith("Run `reins snapshot pin`."));
        assertThat(ImageInputs.buildArguments(folder)).noneMatch(argument -> argument.startsWith("--build-arg"));
    }

    @Test
    void theDockerfileMayTakeNothingThatFloats() throws IOException {
        write("Dockerfile", """
                \uFEFFfrom --platform=linux/amd64 node:22 as node
                # FROM commented:1
                FROM $BASE AS one
                FROM localhost/fixed@%s
                FROM one
                COPY --from=node /a /a
                COPY --from=0 /a /a
                RUN --mount=type=bind,from=busybox,target=/b true
                ADD \\
                  https://example.com/loose.tgz /c
                ADD --checksum=%1$s https://example.com/checked.tgz /d
                """.formatted(DIGEST).replace("\n", "\r\n"));

        assertThat(ImageInputs.unpinned(folder))
                .satisfiesExactly(
                        fault -> assertThat(fault).contains("image node:22 with no digest"),
                        fault -> assertThat(fault).contains("image busybox with no digest"),
                        fault -> assertThat(fault).contains("loose.tgz unchecked"));
    }

    @Test
    void everyLockedPackageNeedsAChecksum() throws IOException {
        write("package.json", "{}");
        assertThat(ImageInputs.unpinned(folder)).singleElement().asString().contains("has no lock");

        write("package-lock.json", "{\"packages\": {\"\": {}, \"node_modules/loose\": {\"version\": \"1.0.0\"}}}");
        write("conda-lock.json", "{\"linux-64\": [{\"name\": \"gh\", \"sha256\": \"\"}]}");
        assertThat(ImageInputs.unpinned(folder))
                .satisfiesExactly(
                        fault -> assertThat(fault).contains("no SHA-256 for gh"),
                        fault -> assertThat(fault).contains("no checksum for node_modules/loose"));
    }

    @Test
    void aFolderWithoutReadablePinsIsRefused() throws IOException {
        assertThatThrownBy(() -> ImageInputs.unpinned(folder.resolve("other"))).hasMessageContaining("is missing");
        write("pins.json", "{");
        assertThatThrownBy(() -> ImageInputs.unpinned(folder)).hasMessageContaining("must be JSON");
    }
}
