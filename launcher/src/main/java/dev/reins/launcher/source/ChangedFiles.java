package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files that agents changed, taken from what {@code patch.sh export} wrote in their sandbox. That is plain data,
 * and trusted in nothing: only regular files are made of it, so none can lead out of the directory.
 *
 * @param files those that now lie in the directory
 * @param links their targets by path
 */
public record ChangedFiles(Set<String> files, Map<String, String> links, Set<String> removed) {
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_FILES = 100_000;
    private static final int MAX_NAME_BYTES = 4200;
    private static final int MAX_LISTING_BYTES = 16 << 20;
    private static final int CHUNK_BYTES = 1 << 20;
    private static final String LINK = "120000";
    private static final Pattern ENTRY = Pattern.compile("(100644|100755|120000) \\w+ 0\t(.+)", Pattern.DOTALL);

    /** Names are in ISO 8859-1, as for {@link Git}. Refuses a file that holds a secret. */
    public static ChangedFiles unpack(Download export, Path emptyDirectory, Masker secrets) throws IOException {
        if (export.size() > MAX_BYTES) {
            throw tooMany();
        }
        var in = new BufferedInputStream(export);
        var changes = new ChangedFiles(new TreeSet<>(), new TreeMap<>(), new TreeSet<>(listing(in)));
        Function<String, Path> paths = Git.pathsUnder(emptyDirectory);
        for (String line : listing(in)) {
            Matcher entry = ENTRY.matcher(line);
            String size = until('\n', in);
            if (!entry.matches() || !size.matches("\\d{1,10}")) {
                throw damaged();
            }
            String name = entry.group(2);
            long bytes = Long.parseLong(size);
            if (!changes.removed.remove(name)) {
                // It was listed for being in a directory that has a changed file's name.
                in.skipNBytes(bytes);
            } else if (entry.group(1).equals(LINK)) {
                changes.links.put(name, new String(in.readNBytes((int) Math.min(bytes, MAX_NAME_BYTES)), ISO_8859_1));
                refuseSecret(name, changes.links.get(name).getBytes(ISO_8859_1), secrets);
            } else {
                Path file = paths.apply(name);
                copy(name, in, bytes, file, secrets);
                Files.setPosixFilePermissions(
                        file,
                        PosixFilePermissions.fromString(entry.group(1).equals("100755") ? "rwx------" : "rw-------"));
                changes.files.add(name);
            }
            refuseSecret(name, name.getBytes(ISO_8859_1), secrets);
            if (in.read() != '\n') {
                throw damaged();
            }
        }
        if (!until('\n', in).equals("end")) {
            throw damaged();
        }
        return changes;
    }

    Stream<String> names() {
        return Stream.of(files, links.keySet(), removed).flatMap(Set::stream);
    }

    static String readable(String name) {
        return new String(name.getBytes(ISO_8859_1), UTF_8);
    }

    /** Records that each end in NUL, up to an empty one. */
    private static List<String> listing(InputStream in) throws IOException {
        List<String> records = new ArrayList<>();
        long bytes = 0;
        for (String record = until('\0', in); !record.isEmpty(); record = until('\0', in)) {
            bytes += record.length();
            if (records.size() == MAX_FILES || bytes > MAX_LISTING_BYTES) {
                throw tooMany();
            } else if (Stream.of(record.split("/", -1)).anyMatch(part -> part.matches("(?i)\\.{0,2}|\\.git"))) {
                throw damaged();
            }
            records.add(record);
        }
        return records;
    }

    private static String until(char end, InputStream in) throws IOException {
        var text = new StringBuilder();
        for (int next = in.read(); next != end; next = in.read()) {
            if (next < 0 || text.length() == MAX_NAME_BYTES) {
                throw damaged();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    private static void copy(String name, InputStream in, long size, Path file, Masker secrets) throws IOException {
        Files.createDirectories(file.getParent());
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            byte[] window = new byte[0];
            for (long left = size; left > 0; ) {
                byte[] chunk = in.readNBytes((int) Math.min(left, CHUNK_BYTES));
                if (chunk.length == 0) {
                    throw damaged();
                }
                // With the end of the last chunk, since a secret may lie across the two.
                int kept = Math.min(window.length, secrets.lookAhead());
                window = ByteBuffer.allocate(kept + chunk.length)
                        .put(window, window.length - kept, kept)
                        .put(chunk)
                        .array();
                refuseSecret(name, window, secrets);
                out.write(chunk);
                left -= chunk.length;
            }
        }
    }

    private static void refuseSecret(String name, byte[] bytes, Masker secrets) {
        if (!Arrays.equals(secrets.mask(bytes), bytes)) {
            throw new Refusal(
                    ErrorCode.PUBLISH_FAILED,
                    "%s holds a secret, so nothing was pushed. Take the secret out of it.".formatted(readable(name)));
        }
    }

    private static Refusal tooMany() {
        return new Refusal(
                ErrorCode.PUBLISH_FAILED,
                "The changes come to more than 1 GiB or 100,000 files, so nothing was pushed. Have git ignore bulky files.");
    }

    private static Refusal damaged() {
        return new Refusal(
                ErrorCode.PUBLISH_FAILED,
                "The sandbox's record of the changes is damaged, so nothing was pushed. Apply the run's patch by hand, and have agents leave ~/.reins alone.");
    }
}
