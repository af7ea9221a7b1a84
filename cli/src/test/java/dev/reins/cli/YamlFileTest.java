package dev.reins.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlFileTest {
    private static RunRequest read(Path directory, String yaml) throws IOException {
        return YamlFile.read(Files.writeString(directory.resolve("request.yaml"), yaml), RunRequest.class);
    }

    @Test
    void anAliasIsRefusedRatherThanReadAsItsName(@TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, "env:\n  A: &x one\n  B: *x\n"))
                .hasMessageContaining("Line 3 has a YAML alias");
    }

    @Test
    void textIsKeptAsItWasTyped(@TempDir Path directory) throws IOException {
        assertThat(read(directory, "env: {A: '*x', B: 1.10, C: 010, D: yes}").env())
                .isEqualTo(Map.of("A", "*x", "B", "1.10", "C", "010", "D", "yes"));
    }

    @Test
    void aSyntaxErrorNamesItsLine(@TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, "env:\n\tA: one\n"))
                .hasMessageContaining("Not valid YAML")
                .hasMessageContaining("line 2")
                .hasMessageNotContaining("line 1");
    }
}
