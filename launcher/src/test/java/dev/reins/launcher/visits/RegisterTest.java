package dev.reins.launcher.visits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Heritage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.ThreadKey;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RegisterTest {
    private static final RunKey ENDED = new RunKey("acme", "first");
    private static final RunKey NEXT = new RunKey("acme", "second");

    private final Register register = new Register();

    @Test
    void aRunsIdLeadsToItsOwnOrItsThreadsSandboxWithinItsTenant() {
        register.apply(Heritage.key(new ThreadKey("acme", "chat")), "{\"place\":\"kept\"}".getBytes(UTF_8));
        assertThat(register.holder(ENDED, "chat").orElseThrow())
                .isInstanceOfSatisfying(
                        Register.Idle.class, idle -> assertThat(idle.place()).isEqualTo("kept"));
        assertStrangersFindNothing();

        register.apply(NEXT.bytes(), """
                {"bootId":"boot","request":{"harness":"exec","threadId":"chat","sandbox":{"ports":{"web":3000}}}}
                """.getBytes(UTF_8));
        var active = new Register.Active(NEXT, Optional.of(new ThreadKey("acme", "chat")), "boot", Map.of("web", 3000));
        assertThat(register.holder(NEXT, "chat")).contains(active);
        assertThat(register.holder(ENDED, "chat")).contains(active);
        assertStrangersFindNothing();

        register.apply(NEXT.bytes(), null);
        register.apply(Heritage.key(new ThreadKey("acme", "chat")), null);
        assertThat(register.holder(NEXT, "chat")).isEmpty();
    }

    private void assertStrangersFindNothing() {
        assertThat(register.holder(new RunKey("rival", NEXT.runId()), "chat")).isEmpty();
        assertThat(register.holder(ENDED, "other")).isEmpty();
        assertThat(register.holder(ENDED, null)).isEmpty();
    }
}
