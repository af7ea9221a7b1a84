package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells, without reading a source's files, whether {@link HostSource} would make the same copy of it as before. */
public final class HostStamp {
    /** The coarsest that a file system keeps times. */
    private static final Duration TICK = Duration.ofSeconds(2);

    private String digest = "";

    private HostStamp() {}

    /** Equal only if the copies would be. */
    public static String of(Path source, @Nullable String ref, List<Path> hidden, Duration limit)
            throws IOException, InterruptedException {
        var time = new TimeLimit("Reading " + source, limit);
        Path from = source.toRealPath();
        Hidden excluded = Hidden.resolving(hidden);
        excluded.refuseIfCovers(from);
        var stamp = new HostStamp();
        stamp.add(from + " without " + excluded.inside(from));
        var files = new SourceWalk(excluded, time, stamp::addFile);
        if (Git.hasWorkTreeAt(from) || Git.isBare(from)) {
            Git git = Git.reading(from, time);
            stamp.addHistory(git, ref);
            if (ref == null && Git.hasWorkTreeAt(from)) {
                stamp.add(git.run("ls-files", "-z", "-t", "--stage"));
                files.workTree(from);
            }
        } else {
            files.everything(from);
        }
        return stamp.digest;
    }

    private void addHistory(Git git, @Nullable String ref) throws IOException, InterruptedException {
        add(git.run(
                "for-each-ref",
                "--format=%(HEAD) %(refname) %(objectname)",
                "refs/heads/",
                "refs/tags/",
                "refs/remotes/"));
        add(git.ask("symbolic-ref", "--quiet", "HEAD").orElse(""));
        add(git.ask("rev-parse", "--quiet", "--verify", "--end-of-options", ref == null ? "HEAD" : ref)
                .orElse(""));
        Path shallow = git.locate("shallow");
        add(Files.exists(shallow) ? Files.readString(shallow) : "");
    }

    /** No program can set a file's change time, unlike the time of its last write. A directory's is of no matter. */
    private void addFile(Path path, PosixFileAttributes attributes) throws IOException {
        add(path.toUri().getRawPath() + PosixFilePermissions.toString(attributes.permissions()));
        if (!attributes.isDirectory()) {
            Instant changed = ((FileTime) Files.getAttribute(path, "unix:ctime", NOFOLLOW_LINKS)).toInstant();
            boolean mayChangeUnseen = changed.equals(changed.truncatedTo(ChronoUnit.SECONDS))
                    && changed.plus(TICK).isAfter(Instant.now());
            add("%s %d %s %s"
                    .formatted(
                            attributes.fileKey(),
                            attributes.size(),
                            attributes.lastModifiedTime(),
                            mayChangeUnseen ? UUID.randomUUID() : changed));
        }
    }

    private void add(String fact) {
        digest = Sha256.hex((digest + fact).getBytes(UTF_8));
    }
}
