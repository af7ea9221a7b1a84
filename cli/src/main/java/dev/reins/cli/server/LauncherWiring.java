package dev.reins.cli.server;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.artifacts.ArtifactSettings;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.pins.SearchPath;
import dev.reins.launcher.secrets.Vault;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.docker.DockerProvider;
import dev.reins.sandboxes.docker.EngineAddress;
import dev.reins.sandboxes.local.HostProvider;
import dev.reins.sandboxes.local.LocalProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the configuration into a launcher's settings. */
public final class LauncherWiring {
    private LauncherWiring() {}

    static LauncherSettings settings(
            Config config, ServerOptions options, Identity identity, ArtifactSettings artifacts) throws IOException {
        DataDirectory data = options.data();
        List<Path> hidden = hidden(config, data, options.config(), options.kafka());
        List<SandboxProvider> providers = providers(config, data.subdirectory("sandboxes"), hidden);
        return new LauncherSettings(
                identity.id(),
                config.launcher().pool(),
                config.launcher().slots(),
                providers,
                config.vault(System.getenv()),
                config.models(),
                config.launcher().sourceRoots().stream().map(Path::of).toList(),
                options.roles().contains(Role.KAFKA),
                hidden,
                config.snapshots().settings(),
                artifacts,
                PinCache.defaultDirectory(System.getenv()),
                config.keyHolders().directory() != null
                        ? Path.of(config.keyHolders().directory())
                        : data.keyHolders(),
                config.keyHolders().host(),
                config.services().settings(identity.servicesPort(), System.getenv()));
    }

    /** What no sandbox may see. */
    public static List<Path> hidden(
            Config config, DataDirectory data, @Nullable Path configFile, @Nullable Path kafkaFile) {
        return Stream.concat(
                        Stream.of(data.root(), configFile, kafkaFile).filter(Objects::nonNull),
                        Stream.concat(
                                        Stream.of(
                                                config.keyHolders().directory(),
                                                config.gateway().keyFile(),
                                                config.artifacts().directory()),
                                        config.secrets().values().stream().map(Vault.Secret::file))
                                .filter(Objects::nonNull)
                                .map(Path::of))
                .map(Path::toAbsolutePath)
                .toList();
    }

    public static List<SandboxProvider> providers(Config config, Path sandboxes, List<Path> hidden) {
        List<Path> mounts =
                config.providers().local().mounts().stream().map(Path::of).toList();
        return providerNames(config).stream()
                .<SandboxProvider>map(name -> switch (name) {
                    case LOCAL -> new LocalProvider(sandboxes, mounts, hidden);
                    case HOST -> new HostProvider(sandboxes);
                    case DAYTONA -> config.providers().daytona().provider(config.secrets(), System.getenv());
                    case DOCKER -> new DockerProvider(config.providers().docker());
                })
                .toList();
    }

    private static List<Config.ProviderName> providerNames(Config config) {
        if (!config.launcher().providers().isEmpty()) {
            return config.launcher().providers();
        }
        // A Linux machine with neither is told how to get bubblewrap, which is the smaller.
        boolean local = System.getProperty("os.name").equals("Linux")
                && (SearchPath.ofThisProcess().find("bwrap").isPresent()
                        || !EngineAddress.ofThisProcess()
                                .exists(config.providers().docker().host()));
        return List.of(local ? Config.ProviderName.LOCAL : Config.ProviderName.DOCKER);
    }
}
