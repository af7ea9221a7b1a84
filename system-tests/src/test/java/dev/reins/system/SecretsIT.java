package dev.reins.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** However an agent prints a secret, it reaches no topic, log, spool argument or patch. */
@ExtendWith(SharedServer.class)
class SecretsIT {
    private final Reins reins;
    private final Api api;

    SecretsIT(Reins reins) {
        this.reins = reins;
        api = reins.api();
    }

    @Test
    void aSecretInOutputOrInAFileIsStoredNowhere() throws Exception {
        Request request = Request.shell("""
                echo "$API_TOKEN"; echo "{\\"t\\":\\"a\\\\n$API_TOKEN\\"}"; echo "$API_TOKEN" >&2
                printf %s "$API_TOKEN" | base64; echo "user:$API_TOKEN" | base64
                echo "$API_TOKEN" >.env; echo harmless >notes.txt; exit 1
                """).with("secrets", List.of("API_TOKEN"));

        JsonNode run = api.awaitEnd(api.submit(request), "failed");

        assertThat(run.path("warnings").toString()).contains(".env");
        assertThat(api.get("/v1/runs/%s/patch".formatted(request.id()))
                        .expect(200)
                        .text())
                .contains("+harmless")
                .doesNotContain(".env");
        assertStoredNowhere();
    }

    @Test
    void aSecretThatIsStreamedAFewCharactersALineIsMasked() throws Exception {
        Request request = Request.stub("grok", """
                echo "It is $API_TOKEN, see" | fold -w 5 | while IFS= read -r part; do
                  echo "{\\"type\\":\\"text\\",\\"data\\":\\"$part\\"}"
                done
                echo '{"type":"end","stopReason":"end_turn"}'
                """).with("secrets", List.of("API_TOKEN"));

        assertThat(api.awaitEnd(api.submit(request), "succeeded").path("result").asText())
                .isEqualTo("It is ***, see");
        assertThat(api.stdout(request.id()).text()).doesNotContain("7f4", "4c9");
        assertStoredNowhere();
    }

    @Test
    void aSecretIsInNoArgumentAndNoFileWhileItsRunLives() throws Exception {
        try (var gate = new Gate()) {
            String id = api.submit(Request.shell(gate.pass()).with("secrets", List.of("API_TOKEN")));
            gate.awaitArrival();

            assertThat(ProcessHandle.allProcesses()
                            .map(process -> process.info().commandLine().orElse("")))
                    .noneMatch(line -> line.contains(SharedServer.SECRET));
            try (Stream<Path> files = Files.walk(reins.sandboxes().getFirst())) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    assertThat(Files.readString(file, ISO_8859_1))
                            .as(file.toString())
                            .doesNotContain(SharedServer.SECRET);
                }
            }
            gate.open();
            api.awaitEnd(id, "succeeded");
        }
    }

    @BeforeEach
    void noOtherSandboxIsLeft() {
        reins.awaitNoSandboxes();
    }

    private void assertStoredNowhere() throws Exception {
        String encoded = Base64.getEncoder().encodeToString(SharedServer.SECRET.getBytes(UTF_8));
        for (String topic : reins.kafka().admin().listTopics().names().get()) {
            assertThat(reins.kafka().records(topic).stream()
                            .filter(record -> record.value() != null)
                            .map(record -> new String(record.value(), ISO_8859_1))
                            .filter(value -> value.contains(SharedServer.SECRET) || value.contains(encoded)))
                    .as(topic)
                    .isEmpty();
        }
        assertThat(reins.log()).doesNotContain(SharedServer.SECRET);
    }
}
