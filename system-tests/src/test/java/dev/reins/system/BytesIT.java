package dev.reins.system;

import static dev.reins.system.fixture.Entries.assertSameBytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Whatever an agent prints arrives whole, and none of it is mistaken for something else. */
@ExtendWith(SharedServer.class)
class BytesIT {
    private static final String ENDING = """
            {"type":"item.completed","item":{"id":"last","type":"agent_message","text":"All done."}}
            {"type":"turn.completed","usage":{"input_tokens":3,"output_tokens":4}}
            """;

    private final Api api;

    BytesIT(Reins reins) {
        api = reins.api();
    }

    @Test
    void aHugeLineArrivesWholeAndTheVerdictAfterItIsRead() throws Exception {
        String head = "{\"type\":\"item.completed\",\"item\":{\"id\":\"big\",\"type\":\"agent_message\",\"text\":\"";
        String id = api.submit(thenEnding(
                "printf %%s '%s'; yes 'é🐎abcd' | head -n 2500000 | tr -d '\\n'; echo '\"}}'".formatted(head)));

        Entries entries = assertPrinted(id, (head + "é🐎abcd".repeat(2_500_000) + "\"}}\n" + ENDING).getBytes(UTF_8));
        assertThat(entries.all().stream().filter(entry -> entry.has("base64")).count())
                .as("pieces that are not text")
                .isZero();
        assertVerdictWasRead(id);
    }

    /** Control characters take six bytes each in JSON, and empty lines nothing but their envelope. */
    @Test
    void aHugeReplayFitsInFramesOfOneMebibyte() throws Exception {
        String id = api.submit(Request.shell("head -c 5000000 /dev/zero | tr '\\0' '\\1'; yes '' | head -n 30000"));
        api.awaitEnd(id, "succeeded");

        assertPrinted(id, ("\1".repeat(5_000_000) + "\n".repeat(30_000)).getBytes(UTF_8));
    }

    @Test
    void noiseBeforeTheProtocolIsJournaledAndNotInterpreted() throws Exception {
        String noise = "Welcome to the agent!\n42\n[]\n{\"id\":1}\n";
        String id = api.submit(thenEnding("printf %s \"$NOISE\"").with("env.NOISE", noise));

        assertPrinted(id, (noise + ENDING).getBytes(UTF_8));
        assertVerdictWasRead(id);
        assertThat(api.show(id).path("warnings")).isEmpty();
    }

    @Test
    void poisonHarmsNeitherItsRunNorANeighbour() throws Exception {
        String nested = "[".repeat(5000) + "]".repeat(5000);
        String poison = String.join(
                "\n",
                "a\0b",
                "\377",
                "\355\240\200",
                nested,
                "{\"type\":" + nested + "}",
                "{\"type\":\"error\",\"message\":\"\\ud800 \\u0000 \\udc00\\ud800\"}",
                "{\"type\":\"error\",\"message\":\"\377\"}",
                "");
        byte[] bytes = poison.getBytes(ISO_8859_1);
        try (var gate = new Gate()) {
            String neighbour = api.submit(Request.shell(gate.pass() + "; echo unharmed"));
            String id = api.submit(thenEnding("base64 -d <<<$POISON | tee >(cat >&2)")
                    .with("env.POISON", Base64.getEncoder().encodeToString(bytes)));

            Entries entries = assertPrinted(id, (poison + ENDING).getBytes(ISO_8859_1));
            assertThat(entries.all())
                    .anyMatch(entry -> entry.path("base64").asText().equals("/w==") && !entry.has("text"));
            assertVerdictWasRead(id);
            gate.open();
            assertPrinted(neighbour, "unharmed\n".getBytes(UTF_8));
        }
    }

    @Test
    void aLoneSurrogateInTheResultCostsOnlyItself() {
        JsonNode run = api.run(Request.codexStub("printf %s \"$LINES_\"")
                .with("env.LINES_", ENDING.replace("All done.", "a\\ud800b \\ud83d\\udc0e \\ud800")));

        assertThat(run.path("status").asText()).as("%s", run).isEqualTo("succeeded");
        assertThat(run.path("result").asText()).matches("a.b 🐎 .");
    }

    private static Request thenEnding(String script) {
        return Request.codexStub(script + "; printf %s \"$ENDING\"").with("env.ENDING", ENDING);
    }

    private Entries assertPrinted(String runId, byte[] expected) throws InterruptedException {
        try (var socket = api.socket()) {
            Entries entries = socket.attach(runId, 0).untilEnd();
            assertSameBytes(entries.stdout(), expected);
            assertSameBytes(api.stdout(runId).bytes(), expected);
            return entries;
        }
    }

    private void assertVerdictWasRead(String runId) {
        JsonNode run = api.awaitEnd(runId, "succeeded");
        assertThat(run.path("result").asText()).isEqualTo("All done.");
        assertThat(run.at("/usage/outputTokens").asInt()).isEqualTo(4);
    }
}
