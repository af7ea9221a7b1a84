package dev.reins.launcher.secrets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VaultTest {
    @Test
    void aRunGetsOnlyItsTenantsSecretsAndNoReservedOne() {
        var anyones = new Vault.Secret("VALUE", null, List.of());
        var vault = new Vault(
                Map.of("PLAIN", anyones, "MODEL", anyones, "ACME", new Vault.Secret("VALUE", null, List.of("acme"))),
                Set.of("MODEL"),
                Map.of("VALUE", "hidden"));

        assertThat(vault.forRun("default", "PLAIN")).isEqualTo("hidden");
        assertThat(vault.forRun("acme", "ACME")).isEqualTo("hidden");
        assertThatThrownBy(() -> vault.forRun("acme", "PLAIN")).isInstanceOf(Refusal.class);
        for (String name : List.of("ACME", "MODEL", "VALUE")) {
            assertThatThrownBy(() -> vault.forRun("default", name)).isInstanceOf(Refusal.class);
        }
    }

    @Test
    void aFileIsReadEachTimeWithoutWhatEditorsAdd(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("token");
        var vault = new Vault(Map.of("TOKEN", new Vault.Secret(null, file.toString(), List.of())), Set.of(), Map.of());
        assertThatThrownBy(() -> vault.forOperator("TOKEN")).hasMessageContaining(file.toString());

        Files.writeString(file, "\uFEFFone\ntwo\r\n");

        assertThat(vault.forOperator("TOKEN")).isEqualTo("one\ntwo");
    }
}
