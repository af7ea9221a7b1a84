package dev.reins.sandboxes.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** A compressed tar file on its way into a box. */
sealed interface Archive {
    /** With base64 and the script itself, this stays under what Linux allows one argument. */
    int MAX_SMALL_BYTES = 48 * 1024;

    /** A file, or a directory if its name ends in a slash. */
    record Member(String name, byte[] content, int mode) {
        static Member secluded(String name, byte[] content) {
            return new Member(name, content, 0600);
        }
    }

    long size() throws IOException;

    InputStream open() throws IOException;

    void upload(Box box, String path, Duration deadline) throws IOException;

    default boolean isSmall() throws IOException {
        return size() <= MAX_SMALL_BYTES;
    }

    default String base64() throws IOException {
        try (InputStream in = open()) {
            return Base64.getEncoder().encodeToString(in.readAllBytes());
        }
    }

    default String sha256() throws IOException {
        try (InputStream in = open()) {
            var digest = MessageDigest.getInstance("SHA-256");
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static Archive of(List<Member> members) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = writer(bytes)) {
            for (Member member : members) {
                var entry = new TarArchiveEntry(member.name());
                entry.setMode(member.mode());
                entry.setModTime(0);
                entry.setSize(member.content().length);
                tar.putArchiveEntry(entry);
                tar.write(member.content());
                tar.closeArchiveEntry();
            }
        }
        return new InMemory(bytes.toByteArray());
    }

    /** Packs a directory's files, directories and links into {@code file}. It follows no link. */
    static Archive ofTree(Path directory, IntUnaryOperator modes, Path file) throws IOException {
        Path root = directory.toRealPath();
        int rootLength = bytesOf(root).length();
        try (TarArchiveOutputStream tar = writer(new BufferedOutputStream(Files.newOutputStream(file)));
                Stream<Path> paths = Files.walk(root).skip(1)) {
            for (var each = paths.iterator(); each.hasNext(); ) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("Interrupted while packing " + directory);
                }
                Path path = each.next();
                add(tar, path, "." + bytesOf(path).substring(rootLength), modes);
            }
        }
        return new OnDisk(file);
    }

    private static void add(TarArchiveOutputStream tar, Path path, String name, IntUnaryOperator modes)
            throws IOException {
        var attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
        TarArchiveEntry entry;
        if (attributes.isSymbolicLink()) {
            entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            entry.setLinkName(bytesOf(Files.readSymbolicLink(path)));
        } else if (attributes.isDirectory()) {
            entry = new TarArchiveEntry(name + "/");
        } else if (attributes.isRegularFile()) {
            entry = new TarArchiveEntry(name);
            entry.setSize(attributes.size());
        } else {
            return;
        }
        entry.setMode(modes.applyAsInt((int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & 0777));
        // Whole seconds, as a finer time takes a header of its own.
        entry.setModTime(attributes.lastModifiedTime().toMillis() / 1000 * 1000);
        tar.putArchiveEntry(entry);
        if (attributes.isRegularFile()) {
            Files.copy(path, tar);
        }
        tar.closeArchiveEntry();
    }

    /** One character for each byte of the path. Its own text would garble a name that is not in this process's encoding. */
    private static String bytesOf(Path path) {
        String escaped = Path.of("/").resolve(path).toUri().getRawPath().replaceFirst("(?<=.)/$", "");
        return URLDecoder.decode(escaped.replace("+", "%2B"), ISO_8859_1).substring(path.isAbsolute() ? 0 : 1);
    }

    private static TarArchiveOutputStream writer(OutputStream out) throws IOException {
        var gzip = new GZIPOutputStream(out, 64 * 1024) {
            {
                def.setLevel(Deflater.BEST_SPEED);
            }
        };
        var tar = new TarArchiveOutputStream(new BufferedOutputStream(gzip, 64 * 1024), ISO_8859_1.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
        return tar;
    }

    record InMemory(byte[] bytes) implements Archive {
        @Override
        public long size() {
            return bytes.length;
        }

        @Override
        public InputStream open() {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public void upload(Box box, String path, Duration deadline) throws IOException {
            try (var scratch = Scratch.make()) {
                box.upload(Files.write(scratch.directory().resolve("archive"), bytes), path, deadline);
            }
        }
    }

    record OnDisk(Path file) implements Archive {
        @Override
        public long size() throws IOException {
            return Files.size(file);
        }

        @Override
        public InputStream open() throws IOException {
            return Files.newInputStream(file);
        }

        @Override
        public void upload(Box box, String path, Duration deadline) throws IOException {
            box.upload(file, path, deadline);
        }
    }
}
