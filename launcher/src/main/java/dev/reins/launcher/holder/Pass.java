package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.meter.Reading;
import dev.reins.schemas.Json;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One run's two files in a holder's directory, which are all the control that there is of a holder. A launcher writes
 * the grant, whose time of modification is when it runs out. The holder appends each new reading to the meter.
 */
public final class Pass {
    private static final String DIRECTORY = "passes";
    private static final String GRANT = ".grant";
    private static final Pattern TOKEN = Pattern.compile("reins-([0-9a-f]{32})-[0-9a-f]{32}");
    /** Room for the last reading and a torn one. */
    private static final int TAIL_BYTES = 1024;

    private final String id;
    private final Path grant;
    private final Path meter;

    Pass(Path holder, String id) {
        this.id = id;
        grant = holder.resolve(DIRECTORY).resolve(id + GRANT);
        meter = grant.resolveSibling(id + ".meter");
    }

    /** Its first half names its pass, and is no secret. */
    public static String newToken() {
        return "reins-" + randomHex() + "-" + randomHex();
    }

    private static String randomHex() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    /** The pass that a token claims to belong to. */
    static Optional<Pass> namedBy(String token, Path holder) {
        Matcher parts = TOKEN.matcher(token);
        return parts.matches() ? Optional.of(new Pass(holder, parts.group(1))) : Optional.empty();
    }

    static boolean anyValidAt(Instant time, Path holder) {
        return anyFile(holder, file -> file.getName().endsWith(GRANT) && file.lastModified() > time.toEpochMilli());
    }

    static boolean anyUsedSince(Instant time, Path holder) {
        return anyFile(holder, file -> file.lastModified() > time.toEpochMilli());
    }

    private static boolean anyFile(Path holder, Predicate<File> test) {
        File[] files = holder.resolve(DIRECTORY).toFile().listFiles();
        return files != null && Stream.of(files).anyMatch(test);
    }

    public String id() {
        return id;
    }

    /** The holder looks for it only when shown the token, which no agent has yet. */
    void issue(Grant terms, Instant until) throws IOException {
        Files.createDirectories(grant.getParent());
        Files.createFile(meter);
        Files.setLastModifiedTime(Files.write(grant, Json.bytes(terms)), FileTime.from(until));
    }

    boolean isValid() {
        return grant.toFile().lastModified() > System.currentTimeMillis();
    }

    /** Empty once revoked, or if the holder's directory is on another host. */
    public Optional<Grant> grant() throws IOException {
        try {
            return Optional.of(Json.read(Files.readAllBytes(grant), Grant.class));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    /** The line end goes first, so that a reading which a full disk has torn spoils no other. */
    void record(Reading reading) throws IOException {
        Files.writeString(meter, "\n" + Json.text(reading), StandardOpenOption.APPEND);
    }

    /** Empty once discarded, or if the holder's directory is on another host. */
    public Optional<Reading> reading() throws IOException {
        if (!Files.exists(meter)) {
            return Optional.empty();
        }
        try (var file = new RandomAccessFile(meter.toFile(), "r")) {
            long length = file.length();
            byte[] tail = new byte[(int) Math.min(length, TAIL_BYTES)];
            file.seek(length - tail.length);
            file.readFully(tail);
            return Optional.of(new String(tail, UTF_8)
                    .lines().toList().reversed().stream()
                            .filter(line -> line.startsWith("{"))
                            .flatMap(Pass::unlessTorn)
                            .findFirst()
                            .orElse(Reading.ZERO));
        }
    }

    private static Stream<Reading> unlessTorn(String line) {
        try {
            return Stream.of(Json.read(line.getBytes(UTF_8), Reading.class));
        } catch (UncheckedIOException _) {
            return Stream.empty();
        }
    }

    /** From now on the token opens nothing. Returns the last {@link #reading}. */
    public Optional<Reading> revoke() throws IOException {
        Files.deleteIfExists(grant);
        return reading();
    }

    public void discard() throws IOException {
        Files.deleteIfExists(grant);
        Files.deleteIfExists(meter);
    }
}
