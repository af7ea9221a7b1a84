package dev.reins.artifacts;

import dev.reins.schemas.Artifact;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.UUID;

/** Artifacts as files, in a directory for each run. */
public record DirectoryStore(Path root) implements ArtifactStore {
    private static final String DRAFT = "draft-";
    private static final int PIECE_BYTES = 256 * 1024;

    @Override
    public void put(RunKey run, Artifact artifact, InputStream content) throws IOException {
        Path directory = Files.createDirectories(directoryOf(run));
        Path draft = directory.resolve(DRAFT + UUID.randomUUID());
        try {
            try (FileChannel file = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                var verified = new Verified(artifact, content);
                byte[] piece = new byte[PIECE_BYTES];
                for (int count; (count = verified.readNBytes(piece, 0, piece.length)) > 0; ) {
                    Channels.newOutputStream(file).write(piece, 0, count);
                }
                file.force(true);
            }
            Files.move(draft, directory.resolve(artifact.sha256()), StandardCopyOption.ATOMIC_MOVE);
            // The journal is about to say that it is stored, and the sandbox to go.
            try (FileChannel names = FileChannel.open(directory)) {
                names.force(true);
            }
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public Optional<InputStream> open(RunKey run, Artifact artifact, long offset) throws IOException {
        try {
            return Optional.of(
                    Channels.newInputStream(FileChannel.open(directoryOf(run).resolve(artifact.sha256()))
                            .position(offset)));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    @Override
    public void dropDrafts(RunKey run) throws IOException {
        remove(run, DRAFT + "*");
    }

    @Override
    public void erase(RunKey run) throws IOException {
        remove(run, "*");
        Files.deleteIfExists(directoryOf(run));
    }

    private void remove(RunKey run, String glob) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directoryOf(run), glob)) {
            for (Path file : files) {
                Files.deleteIfExists(file);
            }
        } catch (NoSuchFileException _) {
            // The run has stored nothing.
        }
    }

    /** The suffix parts ids that differ only in case, which some file systems do not. */
    private Path directoryOf(RunKey run) {
        return root.resolve(run + "." + Sha256.hex(run.bytes()).substring(0, 8));
    }

    @Override
    public String toString() {
        return "the directory " + root;
    }
}
