package dev.reins.launcher.artifacts;

import dev.reins.artifacts.Verified;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.Sandbox;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Fetches from a sandbox what artifacts.sh has readied there. Each call is one try.
 *
 * @param directory that script's
 */
public record Courier(RunKey run, Sandbox sandbox, String directory, ArtifactSettings settings, Masker masker) {
    public Manifest manifest(Duration deadline) throws IOException {
        try (Download text = sandbox.read(directory + "/manifest", deadline)) {
            return new Manifest(text.readNBytes(Manifest.MAX_BYTES), settings.maxBytes(), masker);
        }
    }

    /** Stores the file, or says what about it stands in the way. */
    public Optional<RunError> deliver(Artifact artifact, Duration deadline) throws IOException {
        try (Download content = sandbox.read(directory + "/" + artifact.sha256(), deadline)) {
            settings.store().put(run, artifact, new SecretGuard(content, masker));
            return Optional.empty();
        } catch (SecretGuard.Found _) {
            return Optional.of(Manifest.notKept(
                    artifact.path(),
                    "it holds one of the run's secrets. Keep the secret out of it, or narrow `artifacts`."));
        } catch (Verified.Mismatch | Download.Unreadable _) {
            return Optional.of(Manifest.notKept(
                    artifact.path(), "it changed after the agent had ended. Leave nothing running that writes to it."));
        }
    }
}
