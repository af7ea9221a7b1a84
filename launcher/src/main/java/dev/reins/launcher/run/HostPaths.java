package dev.reins.launcher.run;

import dev.reins.launcher.LauncherSettings;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Which of the launcher's own directories a request may name. */
final class HostPaths {
    private HostPaths() {}

    /** The real path, so that no link leads out of a root. */
    static Path permitted(String path, String tenant, LauncherSettings settings) throws IOException {
        Path named = Path.of(path).normalize();
        Path real = Files.exists(named) ? named.toRealPath() : named;
        if (settings.ownsHost() && tenant.equals(RunKey.DEFAULT_TENANT)) {
            return real;
        }
        for (Path root : settings.sourceRoots()) {
            if (Files.exists(root) && real.startsWith(root.toRealPath())) {
                return real;
            }
        }
        throw new Refusal(
                ErrorCode.UNSUPPORTED,
                "The host path %s may not be used as a source. Use a URL, or add a directory above it to launcher.sourceRoots in the configuration."
                        .formatted(path));
    }
}
