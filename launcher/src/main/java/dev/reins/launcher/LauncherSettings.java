package dev.reins.launcher;

import dev.reins.launcher.artifacts.ArtifactSettings;
import dev.reins.launcher.secrets.Vault;
import dev.reins.launcher.snapshots.SnapshotSettings;
import dev.reins.launcher.visits.VisitSettings;
import dev.reins.sandboxes.SandboxProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param launcherId the same for the life of the data directory
 * @param providers the first is the default
 * @param sourceRoots the host directories that any tenant may name as a source
 * @param ownsHost whether the default tenant is this host's own user, who may name any directory
 * @param hidden host paths that no sandbox may see
 * @param keyHolderHost the name by which agents reach key holders, in place of the provider's route
 */
public record LauncherSettings(
        String launcherId,
        String pool,
        int slots,
        List<SandboxProvider> providers,
        Vault vault,
        Map<String, ModelSettings> models,
        List<Path> sourceRoots,
        boolean ownsHost,
        List<Path> hidden,
        SnapshotSettings snapshots,
        ArtifactSettings artifacts,
        Path cacheDirectory,
        Path keyHolderDirectory,
        @Nullable String keyHolderHost,
        VisitSettings visits) {}
