package dev.reins.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.reins.sandboxes.daytona.DaytonaAccount;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DaytonaSectionTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "apiUrl, 127.0.0.1/api",
        "apiUrl, http://dtn_hush@127.0.0.1/api",
        "apiUrl, http://127.0.0.1/api?key=dtn_hush",
        "keySecret, dtn_hush",
        "volume, a b",
        "autoStopMinutes, 0"
    })
    void aBadValueIsNamedByItsKeyAndNeverQuoted(String key, String value) {
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> load("providers:\n  daytona:\n    %s: %s\n".formatted(key, value)))
                .withMessageContaining("providers.daytona." + key)
                .withMessageNotContaining("hush");
    }

    @Test
    void theKeyIsReadAtEachUseAndNoRunCanNameIt() throws Exception {
        Path file = root.resolve("key");
        Config config = load("""
                secrets: { CLOUD: { file: "%s" } }
                providers: { daytona: { apiUrl: "http://127.0.0.1/api/", keySecret: CLOUD } }
                """.formatted(file));
        DaytonaAccount account = config.providers().daytona().account(config.secrets(), Map.of());

        assertThatIOException().isThrownBy(account.key()::read).withMessageContainingAll(file.toString(), "Daytona");
        Files.writeString(file, "\uFEFFdtn_new \r\n");
        assertThat(account.key().read()).isEqualTo("dtn_new");
        assertThat(account.apiUrl()).hasPath("/api");
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> config.vault(Map.of()).forRun("default", "CLOUD"));
    }

    private Config load(String yaml) throws IOException {
        return Config.load(Files.writeString(root.resolve("config.yaml"), yaml), new DataDirectory(root));
    }
}
