package dev.reins.system.harnesses;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reins.system.fixture.AgentServers;
import dev.reins.system.fixture.Request;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CodexAcpIT extends CodexFamilyContract {
    @Override
    protected String harness() {
        return "codex-acp";
    }

    @Override
    protected boolean gatesOnHost() {
        return false;
    }

    @Override
    @BeforeAll
    void startTheSlowRuns(AgentServers shared) throws Exception {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(":"))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "micromamba"))),
                "micromamba installs the adapter's Node.js");
        super.startTheSlowRuns(shared);
    }

    @Test
    void aPolicyOnTheHostIsRefused() {
        Request request = request("Hello").with("sandbox.provider", "host").with("policy.default", "deny");

        assertThat(api.post("/v1/runs", request).problem(400, "unsupported")).contains("policy.commands");
    }

    @Override
    protected boolean hasStructuredOutput() {
        return false;
    }
}
