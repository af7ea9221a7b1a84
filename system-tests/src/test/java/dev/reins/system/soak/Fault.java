package dev.reins.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Exited;
import java.io.IOException;

/** What is done to a process, and undone later. */
enum Fault {
    SIGKILL,
    SIGTERM,
    SIGSTOP;

    void strike(Victim victim) throws IOException, InterruptedException {
        Installation.assertAlive(victim);
        signal(name(), victim);
        if (this != SIGSTOP) {
            assertThat(victim.process().waitFor(Installation.PATIENCE))
                    .as("%s exits on %s", victim.name(), this)
                    .isTrue();
        }
    }

    /** Does not wait until the victim is ready. */
    void lift(Victim victim) throws IOException, InterruptedException {
        if (this == SIGSTOP) {
            signal("SIGCONT", victim);
        } else {
            victim.launch();
        }
    }

    private static void signal(String signal, Victim victim) throws IOException, InterruptedException {
        Exited.run(
                        new ProcessBuilder(
                                "bash",
                                "-c",
                                "kill -s %s %d"
                                        .formatted(signal, victim.process().pid())),
                        "")
                .successfully();
    }
}
