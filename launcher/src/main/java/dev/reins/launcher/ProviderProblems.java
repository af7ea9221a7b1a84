package dev.reins.launcher;

import dev.reins.sandboxes.SandboxProvider;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why providers do not work. One that fails at the start is tried until it works, as its service may only be down. */
final class ProviderProblems implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProviderProblems.class);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    private final Map<String, String> problems = new ConcurrentHashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    /** Blocks for the first trial of each. */
    ProviderProblems(List<SandboxProvider> providers) {
        for (SandboxProvider provider : providers) {
            provider.probe().ifPresent(problem -> {
                LOG.warn("Runs on the {} provider will be refused. {}", provider.name(), problem);
                problems.put(provider.name(), problem);
                Thread.startVirtualThread(() -> retry(provider));
            });
        }
    }

    /** By the provider's name. */
    Map<String, String> now() {
        return Map.copyOf(problems);
    }

    private void retry(SandboxProvider provider) {
        try {
            Duration pause = FIRST_PAUSE;
            while (!closed.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                Optional<String> problem = provider.probe();
                if (problem.isEmpty()) {
                    problems.remove(provider.name());
                    LOG.info("The {} provider works now", provider.name());
                    return;
                }
                problems.put(provider.name(), problem.get());
                pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            }
        } catch (InterruptedException _) {
            // The process is ending.
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
