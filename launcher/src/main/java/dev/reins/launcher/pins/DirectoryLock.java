package dev.reins.launcher.pins;

import dev.reins.launcher.source.TimeLimit;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Excludes other threads and other processes from a directory. It dies with its holder. */
public final class DirectoryLock {
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(50);

    /** File locks belong to the whole process, and closing any channel to the file drops them. */
    private static final Map<Path, ReentrantLock> IN_PROCESS = new ConcurrentHashMap<>();

    public interface Work<T> {
        T run() throws IOException, InterruptedException;
    }

    private DirectoryLock() {}

    public static <T> T holding(Path directory, TimeLimit limit, Work<T> work)
            throws IOException, InterruptedException {
        Path file = directory.toRealPath().resolve(".lock");
        ReentrantLock threads = IN_PROCESS.computeIfAbsent(file, _ -> new ReentrantLock());
        if (!threads.tryLock(limit.remaining().toMillis(), TimeUnit.MILLISECONDS)) {
            throw limit.exceeded();
        }
        try (var channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            // Polled, since a blocking file lock takes no deadline.
            while (channel.tryLock() == null) {
                limit.check();
                Thread.sleep(RETRY_INTERVAL);
            }
            return work.run();
        } finally {
            threads.unlock();
        }
    }
}
