package dev.reins.sandboxes.remote;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** Tools' archives, kept beside the tools: compressing a harness takes many seconds, and each new box may need it. */
final class PackedTools {
    private static final String DIRECTORY = ".packed";
    private static final Map<Path, ReentrantLock> PACKING = new ConcurrentHashMap<>();

    private PackedTools() {}

    /** @param scratch holds the archive of a tool whose own directory is read-only */
    static Archive of(Path tool, Scratch scratch) throws IOException {
        Path beside = tool.toAbsolutePath().normalize().resolveSibling(DIRECTORY);
        Path kept = beside.resolve(Tools.nameOf(tool) + ".tar.gz");
        if (Files.notExists(kept) && !Files.isWritable(requireNonNull(beside.getParent()))) {
            return pack(tool, scratch.directory().resolve("archive"));
        }
        ReentrantLock packing = PACKING.computeIfAbsent(kept, _ -> new ReentrantLock());
        try {
            packing.lockInterruptibly();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the archive of " + tool);
        }
        try {
            if (Files.notExists(kept)) {
                Files.createDirectories(beside);
                keep(tool, kept);
            }
            return new Archive.OnDisk(kept);
        } finally {
            packing.unlock();
        }
    }

    /** Whole or not at all. The next attempt overwrites what a killed process left. */
    private static void keep(Path tool, Path kept) throws IOException {
        Path draft = Path.of(kept + ".draft");
        try (var others =
                        FileChannel.open(Path.of(kept + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                var _ = others.lock()) {
            if (Files.notExists(kept)) {
                pack(tool, draft);
                try (var file = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                    file.force(true);
                }
                Files.move(draft, kept, StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private static Archive pack(Path tool, Path file) throws IOException {
        return Archive.ofTree(tool, mode -> (mode & 0100) == 0 ? 0644 : 0755, file);
    }
}
