package dev.reins.sandboxes.daytona.twin;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;

/**
 * Files as Mountpoint for S3 offers them: each is written once from its first byte, and stored when it is closed.
 * Paths are those of the stored files. One thread uses it.
 */
final class Bucket {
    static final class Errno extends IOException {
        static final int EPERM = 1;
        static final int ENOENT = 2;
        static final int EIO = 5;
        static final int EBADF = 9;
        static final int EINVAL = 22;
        static final int ENOSYS = 38;
        static final int ENOTEMPTY = 39;
        private static final long serialVersionUID = 1;

        final int number;

        Errno(int number) {
            this.number = number;
        }
    }

    private static final int ACCESS_MODE = 3;
    private static final int O_TRUNC = 0x200;

    private record Upload(Path target, Path staged) {}

    final Path root;
    private final Path staging;
    private final Map<Long, FileChannel> channels = new HashMap<>();
    private final Map<Long, Upload> uploads = new HashMap<>();
    private long handles;

    Bucket(Path root, Path staging) {
        this.root = root;
        this.staging = staging;
    }

    BasicFileAttributes attributes(Path path) throws IOException {
        Path current = uploads.values().stream()
                .filter(upload -> upload.target().equals(path))
                .map(Upload::staged)
                .findFirst()
                .orElse(path);
        return Files.readAttributes(current, BasicFileAttributes.class);
    }

    long open(Path path, int flags) throws IOException {
        if ((flags & ACCESS_MODE) == 0) {
            channels.put(++handles, FileChannel.open(path));
            return handles;
        }
        if ((flags & O_TRUNC) == 0) {
            throw new Errno(Errno.EPERM);
        }
        return create(path);
    }

    long create(Path path) throws IOException {
        Path staged = staging.resolve("upload-" + ++handles);
        channels.put(handles, FileChannel.open(staged, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
        uploads.put(handles, new Upload(path, staged));
        return handles;
    }

    void read(long handle, long offset, ByteBuffer into) throws IOException {
        if (uploads.containsKey(handle)) {
            throw new Errno(Errno.EBADF);
        }
        channels.get(handle).read(into, offset);
    }

    int write(long handle, long offset, ByteBuffer bytes) throws IOException {
        FileChannel channel = channels.get(handle);
        if (offset != channel.position()) {
            throw new Errno(Errno.EINVAL);
        }
        return channel.write(bytes);
    }

    /** One of its descriptors was closed. A shell closes one before the first byte, when it redirects. */
    void flush(long handle) throws IOException {
        Upload upload = uploads.get(handle);
        if (upload != null && channels.get(handle).position() > 0) {
            store(upload);
        }
    }

    void release(long handle) throws IOException {
        try (FileChannel channel = channels.remove(handle)) {
            Upload upload = uploads.remove(handle);
            if (upload != null) {
                if (channel.position() == 0) {
                    store(upload);
                }
                Files.delete(upload.staged());
            }
        }
    }

    private void store(Upload upload) throws IOException {
        Path link = staging.resolve("link");
        Files.deleteIfExists(link);
        Files.move(Files.createLink(link, upload.staged()), upload.target(), StandardCopyOption.ATOMIC_MOVE);
    }
}
