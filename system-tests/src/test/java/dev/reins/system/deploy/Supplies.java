package dev.reins.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Reins;
import org.junit.jupiter.api.Test;

/** Fetches what the trials need, since bin/test-deploy then runs them with no network. */
class Supplies {
    @Test
    void areAtHand() throws Exception {
        Reins.install("codex");
        assertThat(Podman.shared().run("images")).contains(Podman.STOCK_IMAGE.split(":")[0]);
    }
}
