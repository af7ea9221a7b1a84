package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A sandbox's directory that jobs see laid over a snapshot's. It is mounted only while a job runs; in between, the
 * sandbox's own holds just what has changed.
 */
record Overlay(Path lower, Path upper, Path work) {
    /** In the {@code user} namespace. It marks a directory through which the one below does not show. */
    private static final String OPAQUE = "overlay.opaque";

    private static final int TYPE_BITS = 0xF000;
    private static final int CHARACTER_DEVICE = 0x2000;

    static Optional<Overlay> of(Path upper) throws IOException {
        return Files.isSymbolicLink(link(upper))
                ? Optional.of(new Overlay(Files.readSymbolicLink(link(upper)), upper, work(upper)))
                : Optional.empty();
    }

    static void lay(Path upper, Path lower) throws IOException {
        Trees.ensureDirectory(work(upper));
        if (of(upper).isEmpty()) {
            Files.createSymbolicLink(link(upper), lower);
        }
    }

    static void lift(Path upper) throws IOException {
        Files.deleteIfExists(link(upper));
    }

    /** Tries one out. Bubblewrap has them since 0.11, and not every file system can be under one. */
    static boolean works(Path scratch) throws IOException {
        Path lower = scratch.resolve("lower");
        Files.createDirectories(lower.resolve("trial"));
        Path upper = Files.createDirectory(scratch.resolve("upper"));
        Path work = Files.createDirectory(work(upper));
        String script = """
                exec bwrap --ro-bind / / --overlay-src "$1" --overlay "$2" "$3" /tmp sh -c 'rmdir /tmp/trial && mkdir /tmp/trial'
                """;
        try {
            Programs.run(
                    "try an overlay",
                    "/bin/sh",
                    "-c",
                    script,
                    "try",
                    lower.toString(),
                    upper.toString(),
                    work.toString());
            return isOpaque(upper.resolve("trial"));
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException _) {
            return false;
        }
    }

    /**
     * Readies the upper directory for a file to be made in it from the host, with the outcome that a job would have.
     * The lower one's directories on the way keep their modes, its links are refused, and what was deleted stays so.
     */
    void uncover(Path file, OptionalInt owner) throws IOException {
        Path above = upper;
        Path below = lower;
        for (Path name : upper.relativize(file)) {
            above = above.resolve(name);
            below = below.resolve(name);
            if (!Files.exists(below, NOFOLLOW_LINKS)) {
                return;
            } else if (isWhiteout(above)) {
                Files.delete(above);
                if (!above.equals(file)) {
                    attributes(Files.createDirectory(above)).write(OPAQUE, US_ASCII.encode("y"));
                }
                return;
            } else if (Files.exists(above, NOFOLLOW_LINKS)) {
                if (!Files.isDirectory(above, NOFOLLOW_LINKS)
                        || isOpaque(above)
                        || !Files.isDirectory(below, NOFOLLOW_LINKS)) {
                    return;
                }
            } else if (Files.isDirectory(below, NOFOLLOW_LINKS)) {
                Trees.ensureDirectories(upper, above, owner);
                Files.setPosixFilePermissions(above, Files.getPosixFilePermissions(below));
            } else if (above.equals(file)) {
                Trees.refuseLink(below);
            } else {
                throw Trees.notADirectory(above);
            }
        }
    }

    private static boolean isWhiteout(Path path) throws IOException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            return false;
        }
        Map<String, Object> stat = Files.readAttributes(path, "unix:mode", NOFOLLOW_LINKS);
        return stat.get("mode") instanceof Integer mode && (mode & TYPE_BITS) == CHARACTER_DEVICE;
    }

    private static boolean isOpaque(Path directory) throws IOException {
        return attributes(directory).list().contains(OPAQUE);
    }

    private static UserDefinedFileAttributeView attributes(Path directory) {
        return Files.getFileAttributeView(directory, UserDefinedFileAttributeView.class, NOFOLLOW_LINKS);
    }

    private static Path link(Path upper) {
        return upper.resolveSibling(upper.getFileName() + ".lower");
    }

    private static Path work(Path upper) {
        return upper.resolveSibling(upper.getFileName() + ".work");
    }
}
