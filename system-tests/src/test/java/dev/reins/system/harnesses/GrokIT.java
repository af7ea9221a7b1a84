package dev.reins.system.harnesses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Request;
import java.util.List;
import org.junit.jupiter.api.Test;

class GrokIT extends HarnessContract {
    @Override
    protected String harness() {
        return "grok";
    }

    @Test
    void theMonitorToolIsGatedToo() {
        Request request = request("CALL: monitor {\"command\":\"cp /dev/null made\",\"description\":\"Watch\"}")
                .with("policy.commands.deny", List.of("cp *"));

        result(request);

        assertThat(rulings(api, request)).containsExactly("deny cp /dev/null made");
        assertThat(patch(api, request)).isEmpty();
    }

    @Test
    void aCommandTooLongForTheHookIsRefused() {
        Request request = request("RUN: : " + "x".repeat(140_000) + "; cp /dev/null made")
                .with("policy.commands.deny", List.of("cp *"));

        result(request);

        assertThat(rulings(api, request)).singleElement().asString().startsWith("deny");
        assertThat(patch(api, request)).isEmpty();
    }

    @Test
    void aServerLeftInTheBackgroundDoesNotMakeItIdle() {
        String call = "{\"command\":\"sleep 600\",\"description\":\"Serve\",\"is_background\":true}";
        Request request = request("CALL: run_terminal_command " + call).with("limits.idleSeconds", 12);

        assertThat(result(request)).contains("Background task");
    }
}
