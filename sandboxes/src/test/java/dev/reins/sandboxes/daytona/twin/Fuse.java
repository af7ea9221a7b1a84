package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.daytona.twin.Bucket.Errno;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Mounts a {@link Bucket}, speaking version 7.31 of the protocol in linux/fuse.h. The kernel caches nothing. */
final class Fuse {
    private static final int LOOKUP = 1, FORGET = 2, GETATTR = 3, SETATTR = 4, SYMLINK = 6, MKNOD = 8, MKDIR = 9;
    private static final int UNLINK = 10, RMDIR = 11, LINK = 13, OPEN = 14, READ = 15, WRITE = 16, STATFS = 17;
    private static final int RELEASE = 18, FLUSH = 25, INIT = 26, OPENDIR = 27, READDIR = 28, RELEASEDIR = 29;
    private static final int CREATE = 35, INTERRUPT = 36, BATCH_FORGET = 42;

    private static final int IN_HEADER = 40;
    private static final int OUT_HEADER = 16;
    private static final int MAX_WRITE = 1 << 20;
    private static final int ATOMIC_O_TRUNC_BIG_WRITES_MAX_PAGES = (1 << 3) | (1 << 5) | (1 << 22);
    private static final int DIRECT_IO = 1;

    private final Path mountPoint;
    private final Bucket bucket;
    private final int device;
    private final MemorySegment request = Arena.ofAuto().allocate(MAX_WRITE + 4096);
    private final MemorySegment reply = Arena.ofAuto().allocate(MAX_WRITE + 4096);
    /** Node n is at n - 1. */
    private final List<Path> paths = new ArrayList<>();

    private final Map<Path, Integer> nodes = new HashMap<>();
    private final Map<Long, List<Path>> listings = new HashMap<>();
    private long listed;
    private volatile boolean mounted = true;

    Fuse(Path mountPoint, Bucket bucket) throws IOException {
        this.mountPoint = Files.createDirectories(mountPoint);
        this.bucket = bucket;
        paths.add(bucket.root);
        device = Libc.mountFuse(mountPoint);
        Thread.ofPlatform().daemon().name("daytona-volume").start(this::serve);
    }

    void unmount() {
        mounted = false;
        Libc.unmount(mountPoint);
    }

    private void serve() {
        while (mounted) {
            if (Libc.read(device, request) < 0) {
                continue;
            }
            ByteBuffer in = request.asByteBuffer().order(ByteOrder.nativeOrder());
            int operation = in.getInt(4);
            if (operation == FORGET || operation == BATCH_FORGET || operation == INTERRUPT) {
                continue;
            }
            ByteBuffer out = reply.asByteBuffer().order(ByteOrder.nativeOrder()).position(OUT_HEADER);
            int error = attempt(operation, in, out);
            int length = error == 0 ? out.position() : OUT_HEADER;
            out.putInt(0, length).putInt(4, -error).putLong(8, in.getLong(8));
            Libc.write(device, reply.asSlice(0, length));
        }
        Libc.close(device);
    }

    private int attempt(int operation, ByteBuffer in, ByteBuffer out) {
        try {
            ByteBuffer body = in.slice(IN_HEADER, in.getInt(0) - IN_HEADER).order(in.order());
            answer(operation, Math.max(1, (int) in.getLong(16)), body, out);
            return 0;
        } catch (Errno e) {
            return e.number;
        } catch (NoSuchFileException _) {
            return Errno.ENOENT;
        } catch (DirectoryNotEmptyException _) {
            return Errno.ENOTEMPTY;
        } catch (IOException | RuntimeException _) {
            return Errno.EIO;
        }
    }

    private void answer(int operation, int node, ByteBuffer in, ByteBuffer out) throws IOException {
        Path path = paths.get(node - 1);
        switch (operation) {
            case INIT -> {
                out.putInt(7)
                        .putInt(31)
                        .putInt(0)
                        .putInt(ATOMIC_O_TRUNC_BIG_WRITES_MAX_PAGES)
                        .putInt(0);
                out.putInt(MAX_WRITE)
                        .putInt(1)
                        .putShort((short) (MAX_WRITE / 4096))
                        .put(new byte[34]);
            }
            case LOOKUP -> entry(child(path, in, 0), out);
            case GETATTR -> attributes(node, out.put(new byte[16]));
            case MKDIR -> entry(Files.createDirectory(child(path, in, 8)), out);
            case UNLINK, RMDIR -> {
                Files.delete(child(path, in, 0));
                nodes.remove(child(path, in, 0));
            }
            case CREATE -> {
                long handle = bucket.create(child(path, in, 16));
                entry(child(path, in, 16), out);
                out.putLong(handle).putInt(DIRECT_IO).putInt(0);
            }
            case OPEN ->
                out.putLong(bucket.open(path, in.getInt(0))).putInt(DIRECT_IO).putInt(0);
            case READ -> bucket.read(in.getLong(0), in.getLong(8), out.limit(OUT_HEADER + in.getInt(16)));
            case WRITE ->
                out.putInt(bucket.write(in.getLong(0), in.getLong(8), in.position(40)))
                        .putInt(0);
            case FLUSH -> bucket.flush(in.getLong(0));
            case RELEASE -> bucket.release(in.getLong(0));
            case OPENDIR -> {
                try (Stream<Path> children = Files.list(path)) {
                    listings.put(++listed, children.sorted().toList());
                }
                out.putLong(listed).putLong(0);
            }
            case READDIR ->
                list(listings.get(in.getLong(0)), (int) in.getLong(8), out.limit(OUT_HEADER + in.getInt(16)));
            case RELEASEDIR -> listings.remove(in.getLong(0));
            case STATFS -> {
                LongStream.range(0, 5).forEach(_ -> out.putLong(1L << 32));
                out.putInt(4096).putInt(255).putInt(4096).put(new byte[28]);
            }
            case SETATTR, SYMLINK, LINK, MKNOD -> throw new Errno(Errno.EPERM);
            // Rename is among these.
            default -> throw new Errno(Errno.ENOSYS);
        }
    }

    private static Path child(Path parent, ByteBuffer in, int nameAt) {
        return parent.resolve(
                UTF_8.decode(in.slice(nameAt, in.limit() - nameAt - 1)).toString());
    }

    private int node(Path path) {
        return nodes.computeIfAbsent(path, _ -> {
            paths.add(path);
            return paths.size();
        });
    }

    private void entry(Path path, ByteBuffer out) throws IOException {
        attributes(node(path), out.putLong(node(path)).put(new byte[32]));
    }

    private void attributes(int node, ByteBuffer out) throws IOException {
        BasicFileAttributes file = bucket.attributes(paths.get(node - 1));
        long time = file.lastModifiedTime().to(TimeUnit.SECONDS);
        out.putLong(node).putLong(file.size()).putLong(Math.ceilDiv(file.size(), 512));
        out.putLong(time).putLong(time).putLong(time).put(new byte[12]);
        out.putInt(file.isDirectory() ? 040777 : 0100666)
                .putInt(1)
                .put(new byte[12])
                .putInt(4096)
                .putInt(0);
    }

    private void list(List<Path> children, int from, ByteBuffer out) {
        for (int at = from; at < children.size(); at++) {
            byte[] name = children.get(at).getFileName().toString().getBytes(UTF_8);
            byte[] padded = Arrays.copyOf(name, Math.ceilDiv(name.length, 8) * 8);
            if (out.remaining() < 24 + padded.length) {
                return;
            }
            out.putLong(node(children.get(at)))
                    .putLong(at + 1L)
                    .putInt(name.length)
                    .putInt(0)
                    .put(padded);
        }
    }
}
