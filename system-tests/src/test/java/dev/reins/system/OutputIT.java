package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code expect.schema} apart from the real agents, which {@code HarnessContract} tries. */
@ExtendWith(SharedServer.class)
class OutputIT {
    private final Api api;

    OutputIT(Reins reins) {
        api = reins.api();
    }

    @Test
    void aProgramsLastLineIsItsOutputWithEveryDigit() {
        String value =
                "{\"big\":123456789012345678901234567890,\"fine\":0.10000000000000000010,\"none\":null,\"empty\":[]}";
        String id = api.submit(Request.shell("echo working; echo '%s'".formatted(value))
                .with("expect.schema", Map.of("type", "object")));

        api.awaitEnd(id, "succeeded");

        assertThat(api.get("/v1/runs/" + id).text()).contains("\"output\":" + value);
        assertThat(api.get("/v1/runs/" + id + "/events").text()).contains(value);
    }

    @Test
    void anAnswerThatIsTooLongToKeepFailsTheRun() {
        JsonNode run = api.run(Request.codexStub("""
                        printf '{"type":"item.completed","item":{"type":"agent_message","text":"1%70000s"}}\\n' 2
                        echo '{"type":"turn.completed"}'""").with("expect.schema", true));

        assertThat(run.at("/error/code").asText()).isEqualTo("expectation_failed");
        assertThat(run.at("/error/message").asText()).contains("too long");
        assertThat(run.has("output")).isFalse();
    }

    @Test
    void aBadSchemaMakesNoRun() {
        Request request = Request.shell("true").with("expect.schema.properties.n.type", "int");

        assertThat(api.post("/v1/runs", request).problem(400, "invalid_request"))
                .contains("$.properties.n.type");
    }
}
