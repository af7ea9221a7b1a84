package dev.reins.sandboxes.local;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** File events for all of a provider's spools from one inotify instance, as Linux grants a user only 128. */
final class Watcher implements AutoCloseable {
    /** Two followers of one directory get the same key. */
    private final Map<WatchKey, List<Runnable>> listeners = new ConcurrentHashMap<>();

    private @Nullable WatchService service;
    private boolean closed;

    /** Calls {@code listener}, which must not block, after changes in a directory. Run the result to stop. */
    synchronized Runnable watch(Path directory, Runnable listener) throws IOException {
        if (closed) {
            throw new IOException("The sandbox provider is closed.");
        }
        try {
            WatchKey key = directory.register(service(directory), ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
            listeners.computeIfAbsent(key, _ -> new CopyOnWriteArrayList<>()).add(listener);
            return () -> unwatch(key, listener);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot watch %s: %s. Raise fs.inotify.max_user_instances or max_user_watches."
                            .formatted(directory, e.getMessage()),
                    e);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void unwatch(WatchKey key, Runnable listener) {
        List<Runnable> others = listeners.get(key);
        if (others != null && others.remove(listener) && others.isEmpty()) {
            listeners.remove(key);
            key.cancel();
        }
    }

    private WatchService service(Path directory) throws IOException {
        if (service == null) {
            WatchService opened = directory.getFileSystem().newWatchService();
            service = opened;
            Thread.ofPlatform().daemon().name("reins-spool-watcher").start(() -> dispatch(opened));
        }
        return service;
    }

    private void dispatch(WatchService events) {
        try {
            while (true) {
                WatchKey key = events.take();
                key.pollEvents();
                key.reset();
                listeners.getOrDefault(key, List.of()).forEach(Runnable::run);
            }
        } catch (ClosedWatchServiceException | InterruptedException _) {
            // The provider was closed.
        }
    }
}
