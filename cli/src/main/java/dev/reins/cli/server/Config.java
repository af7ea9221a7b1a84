package dev.reins.cli.server;

import static java.util.Objects.requireNonNullElse;

import dev.reins.cli.YamlFile;
import dev.reins.cli.snapshot.ReleaseSection;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.secrets.Vault;
import dev.reins.launcher.snapshots.SnapshotSettings;
import dev.reins.projector.scheduler.LimitRules;
import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.sandboxes.docker.DockerSettings;
import dev.reins.sandboxes.docker.EngineAddress;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StrictReader;
import dev.reins.schemas.kafka.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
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
        KeyHolderSection keyHolders,
        LauncherSection launcher,
        Providers providers,
        Map<String, Tenant> tenants,
        LimitRules limits,
        Retention retention,
        SnapshotSection snapshots,
        ArtifactSection artifacts,
        GatewaySection gateway,
        ServicesSection services,
        Listener kafka,
        Health health,
        ReleaseSection release,
        String topicPrefix) {

    public Config {
        keyHolders = requireNonNullElse(keyHolders, new KeyHolderSection(null, null));
        launcher = requireNonNullElse(launcher, LauncherSection.DEFAULT);
        providers = requireNonNullElse(providers, Providers.DEFAULT);
        limits = requireNonNullElse(limits, LimitRules.NONE);
        retention = requireNonNullElse(retention, new Retention(null, null));
        snapshots = requireNonNullElse(snapshots, new SnapshotSection(null, null, null));
        artifacts = requireNonNullElse(artifacts, ArtifactSection.DEFAULT);
        gateway = requireNonNullElse(gateway, GatewaySection.DEFAULT);
        services = requireNonNullElse(services, ServicesSection.DEFAULT);
        kafka = requireNonNullElse(kafka, Listener.DEFAULT);
        health = requireNonNullElse(health, new Health(Ports.LOOPBACK, null));
        release = requireNonNullElse(release, ReleaseSection.defaults());
        topicPrefix = requireNonNullElse(topicPrefix, Cluster.DEFAULT_PREFIX);
    }

    public enum ProviderName {
        LOCAL,
        HOST,
        DOCKER,
        DAYTONA
    }

    /** @param providers empty for the one that suits the machine */
    public record LauncherSection(String pool, Integer slots, List<ProviderName> providers, List<String> sourceRoots) {
        private static final int DEFAULT_SLOTS = 64;
        static final LauncherSection DEFAULT =
                new LauncherSection(RunRequest.DEFAULT_POOL, DEFAULT_SLOTS, List.of(), List.of());

        public LauncherSection {
            pool = requireNonNullElse(pool, RunRequest.DEFAULT_POOL);
            slots = requireNonNullElse(slots, DEFAULT_SLOTS);
            providers = providers.stream().distinct().toList();
        }
    }

    public record Providers(Local local, DockerSettings docker, DaytonaSection daytona) {
        static final Providers DEFAULT =
                new Providers(new Local(List.of()), DockerSettings.DEFAULT, DaytonaSection.DEFAULT);

        public Providers {
            local = requireNonNullElse(local, new Local(List.of()));
            docker = requireNonNullElse(docker, DockerSettings.DEFAULT);
            daytona = requireNonNullElse(daytona, DaytonaSection.DEFAULT);
        }
    }

    /** For launchers in containers, which must be able to start each other's holders again. */
    public record KeyHolderSection(
            @Nullable String directory, @Nullable String host) {}

    public record Local(List<String> mounts) {}

    public record Listener(String host) {
        static final Listener DEFAULT = new Listener(Ports.LOOPBACK);

        public Listener {
            host = requireNonNullElse(host, Ports.LOOPBACK);
        }
    }

    public record Health(String host, @Nullable Integer port) {
        public Health {
            host = requireNonNullElse(host, Ports.LOOPBACK);
        }
    }

    public record Tenant(
            @Nullable String tokenSecret,
            @Nullable Integer requestsPerSecond,
            @Nullable Integer maxSockets,
            @Nullable Integer maxAttachments,
            @Nullable Integer maxRunning,
            @Nullable Double dailyUsd) {}

    /** In days, which may be fractions. */
    public record Retention(
            @Nullable Double runDays, @Nullable Double idleThreadDays) {}

    public record SnapshotSection(
            @Nullable Boolean enabled,
            @Nullable Double maxAgeDays,
            @Nullable Double maxGigabytes) {
        SnapshotSettings settings() {
            SnapshotSettings usual = SnapshotSettings.DEFAULT;
            return new SnapshotSettings(
                    requireNonNullElse(enabled, usual.enabled()),
                    requireNonNullElse(days(maxAgeDays), usual.maxAge()),
                    maxGigabytes == null ? usual.maxBytes() : (long) (maxGigabytes * 1e9));
        }
    }

    public static Config defaults() {
        return StrictReader.JSON.read(Json.object(), Config.class);
    }

    /** The named file or, if none is named, the data directory's own, if it has one. */
    public static Config load(@Nullable Path named, DataDirectory data) {
        if (named == null && !Files.exists(data.config())) {
            return defaults();
        }
        return YamlFile.read(requireNonNullElse(named, data.config()), Config.class, Config::check);
    }

    public Vault vault(Map<String, String> environment) {
        Set<String> reserved = models.values().stream()
                .map(ModelSettings::keySecret)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(HashSet::new));
        if (launcher.providers().contains(ProviderName.DAYTONA)
                || providers.daytona().keySecret() != null) {
            reserved.add(providers.daytona().keyName());
        }
        reserved.addAll(artifacts.keyNames());
        tenants.values().stream()
                .map(Tenant::tokenSecret)
                .filter(Objects::nonNull)
                .forEach(reserved::add);
        return new Vault(secrets, reserved, environment);
    }

    public SchedulerSettings scheduling() {
        Map<String, Integer> maxRunning = new HashMap<>();
        tenants.forEach((name, tenant) -> maxRunning.compute(name, (_, _) -> tenant.maxRunning()));
        Map<String, Double> dailyUsd = new HashMap<>();
        tenants.forEach((name, tenant) -> dailyUsd.compute(name, (_, _) -> tenant.dailyUsd()));
        return new SchedulerSettings(
                maxRunning,
                dailyUsd,
                limits,
                requireNonNullElse(days(retention.idleThreadDays()), SchedulerSettings.DEFAULT.threadExpiry()),
                days(retention.runDays()));
    }

    private static @Nullable Duration days(@Nullable Double days) {
        return days == null
                ? null
                : Duration.ofMillis((long) (days * Duration.ofDays(1).toMillis()));
    }

    private void check() {
        tenants.forEach((name, tenant) -> Field.positive(
                "tenants.%s.maxRunning".formatted(Field.identifier("tenants." + name, name)), tenant.maxRunning()));
        tenants.forEach((name, tenant) -> Field.positive("tenants.%s.dailyUsd".formatted(name), tenant.dailyUsd()));
        limits.check();
        Field.positive("retention.runDays", retention.runDays());
        Field.positive("retention.idleThreadDays", retention.idleThreadDays());
        Field.positive("snapshots.maxAgeDays", snapshots.maxAgeDays());
        Field.positive("snapshots.maxGigabytes", snapshots.maxGigabytes());
        Field.identifier("topicPrefix", topicPrefix);
        if (gateway.host().isBlank() || kafka.host().isBlank()) {
            throw Field.invalid(
                    gateway.host().isBlank() ? "gateway.host" : "kafka.host", "is empty. Leave it out for loopback");
        }
        if (health.port() != null && (health.port() < 1 || health.port() > 65_535)) {
            throw Field.invalid("health.port", "must be from 1 to 65535");
        }
        Field.identifier("launcher.pool", launcher.pool());
        Field.positive("launcher.slots", launcher.slots());
        launcher.sourceRoots().forEach(root -> checkAbsolute("launcher.sourceRoots", root));
        for (String mount : providers.local().mounts()) {
            checkAbsolute("providers.local.mounts", mount);
            if (!Files.exists(Path.of(mount))) {
                throw Field.invalid("providers.local.mounts", "names %s, which does not exist".formatted(mount));
            }
        }
        checkDocker(providers.docker());
        secrets.forEach((name, secret) -> {
            if ((secret.env() == null) == (secret.file() == null)) {
                throw Field.invalid("secrets." + name, "must have either `env` or `file`");
            } else if (secret.file() != null) {
                checkAbsolute("secrets.%s.file".formatted(name), secret.file());
            }
        });
        models.forEach(this::checkModel);
        if (keyHolders.directory() != null) {
            checkAbsolute("keyHolders.directory", keyHolders.directory());
        }
        if (keyHolders.host() != null) {
            checkHostName("keyHolders.host", keyHolders.host());
        }
        providers.daytona().check(secrets);
        artifacts.check(secrets.keySet());
        release.check();
        gateway.check(tenants, secrets.keySet());
        services.check();
    }

    private static void checkDocker(DockerSettings docker) {
        if (docker.host() != null && !EngineAddress.isSocket(docker.host())) {
            throw Field.invalid("providers.docker.host", "must be a socket, such as unix:///var/run/docker.sock");
        }
        Field.identifier("providers.docker.network", docker.network());
        checkAtLeast("providers.docker.cpus", docker.cpus(), 0.01);
        checkAtLeast("providers.docker.memoryMiB", docker.memoryMiB(), 32);
        checkAtLeast("providers.docker.pids", docker.pids(), 64);
    }

    private static void checkAtLeast(String field, Number value, Number least) {
        if (!(value.doubleValue() >= least.doubleValue())) {
            throw Field.invalid(field, "must be at least " + least);
        }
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
        } else if (model.prices() != null) {
            model.prices().check("models.%s.prices".formatted(harness));
        }
    }

    static void checkAbsolute(String field, String path) {
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw Field.invalid(field, "must be an absolute path, not " + path);
        }
    }

    static void checkHostName(String field, String name) {
        if (!name.matches("[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?")) {
            throw Field.invalid(field, "must be a host name, with no scheme or port");
        }
    }
}
