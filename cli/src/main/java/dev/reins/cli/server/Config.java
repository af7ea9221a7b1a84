package dev.reins.cli.server;

import static java.util.Objects.requireNonNullElse;

import dev.reins.cli.YamlFile;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StrictReader;
import dev.reins.schemas.kafka.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The operator's YAML file. Every key is optional; one that is not known is refused. */
public record Config(
        Map<String, Vault.Secret> secrets,
        Map<String, ModelSettings> models,
        LauncherSection launcher,
        Providers providers,
        String topicPrefix) {

    public Config {
        launcher = requireNonNullElse(launcher, LauncherSection.DEFAULT);
        providers = requireNonNullElse(providers, Providers.DEFAULT);
        topicPrefix = requireNonNullElse(topicPrefix, Cluster.DEFAULT_PREFIX);
    }

    public enum ProviderName {
        LOCAL,
        HOST
    }

    public record LauncherSection(String pool, Integer slots, List<ProviderName> providers, List<String> sourceRoots) {
        private static final int DEFAULT_SLOTS = 64;
        static final LauncherSection DEFAULT =
                new LauncherSection(RunRequest.DEFAULT_POOL, DEFAULT_SLOTS, List.of(), List.of());

        public LauncherSection {
            pool = requireNonNullElse(pool, RunRequest.DEFAULT_POOL);
            slots = requireNonNullElse(slots, DEFAULT_SLOTS);
            providers = providers.isEmpty()
                    ? List.of(ProviderName.LOCAL)
                    : providers.stream().distinct().toList();
        }
    }

    public record Providers(Local local) {
        static final Providers DEFAULT = new Providers(new Local(List.of()));

        public Providers {
            local = requireNonNullElse(local, new Local(List.of()));
        }
    }

    public record Local(List<String> mounts) {}

    public static Config defaults() {
        return StrictReader.JSON.read(Json.object(), Config.class);
    }

    /** The named file or, if none is named, the data directory's own, if it has one. */
    public static Config load(@Nullable Path named, DataDirectory data) {
        if (named == null && !Files.exists(data.config())) {
            return defaults();
        }
        Path file = requireNonNullElse(named, data.config());
        Config config = YamlFile.read(file, Config.class);
        try {
            config.check();
        } catch (Refusal refusal) {
            throw new Refusal(refusal.code(), file + ": " + refusal.getMessage());
        }
        return config;
    }

    public Vault vault(Map<String, String> environment) {
        Set<String> reserved = models.values().stream()
                .map(ModelSettings::keySecret)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        return new Vault(secrets, reserved, environment);
    }

    private void check() {
        Field.identifier("topicPrefix", topicPrefix);
        Field.identifier("launcher.pool", launcher.pool());
        Field.positive("launcher.slots", launcher.slots());
        launcher.sourceRoots().forEach(root -> checkAbsolute("launcher.sourceRoots", root));
        for (String mount : providers.local().mounts()) {
            checkAbsolute("providers.local.mounts", mount);
            if (!Files.exists(Path.of(mount))) {
                throw Field.invalid("providers.local.mounts", "names %s, which does not exist".formatted(mount));
            }
        }
        secrets.forEach((name, secret) -> {
            if ((secret.env() == null) == (secret.file() == null)) {
                throw Field.invalid("secrets." + name, "must have either `env` or `file`");
            } else if (secret.file() != null) {
                checkAbsolute("secrets.%s.file".formatted(name), secret.file());
            }
        });
        models.forEach(this::checkModel);
    }

    private void checkModel(String harness, ModelSettings model) {
        List<String> withModels = Harnesses.all().stream()
                .filter(it -> it.vendor().isPresent())
                .map(Harness::name)
                .toList();
        if (!withModels.contains(harness)) {
            throw Field.invalid(
                    "models." + harness,
                    "is not a harness that takes a model. Those are " + String.join(", ", withModels));
        } else if (model.keySecret() != null && !secrets.containsKey(model.keySecret())) {
            // The value is not quoted, since it may be the key itself.
            throw Field.invalid(
                    "models.%s.keySecret".formatted(harness), "must be the name of an entry under `secrets`");
        } else if (model.baseUrl() != null && !model.baseUrl().matches("https?://[^\\s/@]+(/\\S*)?")) {
            throw Field.invalid(
                    "models.%s.baseUrl".formatted(harness), "must be an http or https URL with no credentials in it");
        }
    }

    private static void checkAbsolute(String field, String path) {
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw Field.invalid(field, "must be an absolute path, not " + path);
        }
    }
}
