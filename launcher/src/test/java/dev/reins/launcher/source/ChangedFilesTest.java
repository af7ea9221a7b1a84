package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedFilesTest {
    private static final String SECRET = "s3cret-of-the-test";

    @TempDir
    private Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"../out", "/out", "a/../../out", ".git/config", "a/.GIT/config", "a//b"})
    void aNameThatGitWouldNotWriteIsRefused(String name) {
        assertThatThrownBy(() -> unpack(name, "text")).hasMessageContaining("damaged");
        assertThat(scratch).isDirectoryNotContaining("glob:**/out");
    }

    @Test
    void aSecretIsFoundAcrossTwoChunks() {
        assertThatThrownBy(() -> unpack("big", "x".repeat((1 << 20) - 5) + SECRET))
                .hasMessageStartingWith("big holds a secret");
    }

    private void unpack(String name, String content) throws IOException {
        byte[] export = (name + "\0\0" + "100644 abc 0\t" + name + "\0\0" + content.length() + "\n" + content
                        + "\nend\n")
                .getBytes(UTF_8);
        ChangedFiles.unpack(
                new Download("export", export.length, new ByteArrayInputStream(export)),
                Files.createDirectory(scratch.resolve("files")),
                new Masker(List.of(SECRET)));
    }
}
