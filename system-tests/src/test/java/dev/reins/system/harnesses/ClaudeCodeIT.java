package dev.reins.system.harnesses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Request;
import org.junit.jupiter.api.Test;

class ClaudeCodeIT extends HarnessContract {
    @Override
    protected String harness() {
        return "claude-code";
    }

    @Test
    void aBackgroundTaskOutlastsTheGraceAfterTheFirstResult() {
        Request request =
                request("CALL: Bash {\"command\":\"sleep 12; echo late > late.txt\",\"run_in_background\":true}");

        result(request);

        assertThat(patch(api, request)).contains("+late");
    }
}
