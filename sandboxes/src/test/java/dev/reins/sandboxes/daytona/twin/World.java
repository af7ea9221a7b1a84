package dev.reins.sandboxes.daytona.twin;

import dev.reins.sandboxes.fixture.Podman;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** What all parts of one double share: the engine, a directory, time and threads. */
final class World {
    static final String ORGANIZATION = "00000000-0000-4000-8000-000000000001";
    /** How long a passing state lasts at least. */
    static final Duration STEP = Duration.ofMillis(30);

    private static final Duration POLL = Duration.ofMillis(5);

    final Podman podman;
    final Path home;
    final Faults faults = new Faults();
    final Settings settings = new Settings();
    final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    volatile String toolboxUrl;

    private final InstantSource clock;
    private final AtomicLong advancedMillis = new AtomicLong();
    private final CountDownLatch ended = new CountDownLatch(1);
    // Not virtual threads: they would pin their carriers while they read pipes.
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("daytona-double-", 0).factory());

    World(Podman podman, InstantSource clock) {
        this.podman = podman;
        this.clock = clock;
        home = io(() -> Files.createTempDirectory("reins-daytona"));
        for (String name : List.of("daytona-daemon.pl", "daytona-seccomp.json")) {
            io(() -> {
                try (InputStream in = World.class.getResourceAsStream("/" + name)) {
                    return Files.copy(in, home.resolve(name));
                }
            });
        }
    }

    Instant now() {
        return clock.instant().plusMillis(advancedMillis.get()).truncatedTo(ChronoUnit.MILLIS);
    }

    boolean hasPassed(Duration time, Instant since) {
        return !now().isBefore(since.plus(time));
    }

    void advance(Duration time) {
        advancedMillis.addAndGet(time.toMillis());
    }

    void background(Runnable task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (CancellationException _) {
                // The double was closed.
            }
        });
    }

    /** Lets real time pass. Closing the double cancels the wait. */
    void pause(Duration time) {
        if (io(() -> ended.await(time.toNanos(), TimeUnit.NANOSECONDS))) {
            throw new CancellationException();
        }
    }

    /** Whether the condition came true in time. */
    boolean await(Duration patience, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            pause(POLL);
        }
        return true;
    }

    /** Stays in a passing state for a moment, or for as long as it is stuck. */
    void linger(String state) {
        do {
            pause(STEP);
        } while (faults.isStuck(state));
    }

    void end() {
        ended.countDown();
    }

    static void delete(Path tree) {
        io(() -> new ProcessBuilder("rm", "-rf", "--one-file-system", tree.toString())
                .start()
                .waitFor(Duration.ofMinutes(1)));
    }

    static <T> T io(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
