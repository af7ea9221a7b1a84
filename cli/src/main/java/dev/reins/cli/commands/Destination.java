package dev.reins.cli.commands;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.reins.artifacts.Verified;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** The directory that artifacts are downloaded into. Their paths come from an agent, so none may lead out of it. */
record Destination(Path root, boolean replace) {
    private static final int PIECE_BYTES = 256 * 1024;

    Path pathOf(Artifact artifact) {
        if (!Artifact.isPlain(artifact.path())) {
            throw refused("The server lists an artifact at %s, which is no path for one. Check the server's address."
                    .formatted(artifact.path()));
        }
        return root.resolve(artifact.path());
    }

    /** False if it is there already. Refuses if something else is in its way. */
    boolean lacks(Artifact artifact) throws IOException {
        Path target = pathOf(artifact);
        Path step = root;
        for (Path name : Path.of(artifact.path())) {
            step = step.resolve(name);
            if (!Files.exists(step, NOFOLLOW_LINKS)) {
                return true;
            } else if (step.equals(target)
                    ? !Files.isRegularFile(step, NOFOLLOW_LINKS)
                    : !Files.isDirectory(step, NOFOLLOW_LINKS)) {
                throw refused(
                        "%s is a link, or not the kind of file that an artifact needs there. Move it, or choose another directory with -o."
                                .formatted(step));
            }
        }
        try (var present = new Verified(artifact, Files.newInputStream(target))) {
            present.transferTo(OutputStream.nullOutputStream());
            return false;
        } catch (Verified.Mismatch _) {
            if (!replace) {
                throw refused(
                        "%s exists, and differs from the artifact. Replace it with --force, or choose another directory with -o."
                                .formatted(target));
            }
            return true;
        }
    }

    /** The file appears whole and with the right hash, or not at all. */
    void save(Artifact artifact, InputStream content, LongConsumer progress) throws IOException {
        Path target = pathOf(artifact);
        try {
            WholeFile.write(target, replace, out -> {
                var verified = new Verified(artifact, content);
                byte[] piece = new byte[PIECE_BYTES];
                long done = 0;
                for (int count; (count = verified.read(piece)) >= 0; progress.accept(done)) {
                    out.write(piece, 0, count);
                    done += count;
                }
            });
        } catch (Verified.Mismatch wrong) {
            throw new IOException(
                    "%s was not saved, since %s. Try again; if that fails too, the store's copy is damaged."
                            .formatted(target, wrong.getMessage()),
                    wrong);
        }
    }

    private static Refusal refused(String message) {
        return new Refusal(ErrorCode.CONFLICT, message);
    }
}
