package dev.reins.sandboxes.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Specs;
import org.junit.jupiter.api.Test;

class HostProviderTest extends DirectoryProviderContract {
    @Override
    protected SandboxProvider newProvider() {
        return new HostProvider(newRoot());
    }

    @Test
    void jobsHaveTheLaunchersPath() throws Exception {
        assertThat(output(Specs.command("printenv", "PATH"))).isEqualTo(System.getenv("PATH") + "\n");
    }
}
