package dev.reins.cli.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.artifacts.ArtifactStore;
import dev.reins.artifacts.DirectoryStore;
import dev.reins.artifacts.S3Bucket;
import dev.reins.artifacts.S3Store;
import dev.reins.launcher.artifacts.ArtifactSettings;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration's {@code artifacts}. */
public record ArtifactSection(
        @Nullable String directory,
        @Nullable S3 s3,
        @Nullable Double maxGigabytes) {
    static final ArtifactSection DEFAULT = new ArtifactSection(null, null, null);
    private static final double DEFAULT_GIGABYTES = 10;

    /** The two keys are entries under `secrets`. */
    public record S3(
            @Nullable String bucket,
            @Nullable String region,
            @Nullable String endpoint,
            @Nullable String prefix,
            @Nullable String accessKeySecret,
            @Nullable String secretKeySecret) {
        private ArtifactStore store(Vault vault) {
            String place = requireNonNullElse(region, "us-east-1");
            return new S3Store(
                    new S3Bucket(
                            URI.create(requireNonNullElse(endpoint, "https://s3.%s.amazonaws.com".formatted(place))),
                            place,
                            requireNonNull(bucket),
                            () -> key(vault, requireNonNull(accessKeySecret)),
                            () -> key(vault, requireNonNull(secretKeySecret))),
                    prefix == null ? "" : prefix.replaceFirst("/?$", "/"));
        }

        /** The JDK's complaint about a bad header would quote it. */
        private static String key(Vault vault, String name) {
            String key = vault.forOperator(name).strip();
            if (!key.matches("\\p{Graph}+")) {
                throw new Refusal(
                        ErrorCode.ARTIFACT_FAILED,
                        "The secret %s must hold a key for S3: one word of ASCII.".formatted(name));
            }
            return key;
        }

        private void check(Set<String> secrets) {
            Field.identifier("artifacts.s3.bucket", Field.present("artifacts.s3.bucket", bucket));
            if (region != null) {
                Field.identifier("artifacts.s3.region", region);
            }
            if (endpoint != null && !(endpoint.matches("https?://[^/]+/?") && DaytonaSection.isPlainUrl(endpoint))) {
                throw Field.invalid(
                        "artifacts.s3.endpoint",
                        "must be an http or https URL with no path or credentials, such as https://s3.example.com");
            } else if (prefix != null
                    && !Stream.of(prefix.replaceFirst("/$", "").split("/", -1)).allMatch(Field::isIdentifier)) {
                throw Field.invalid(
                        "artifacts.s3.prefix",
                        "must be names of letters, digits and `_ . -` between slashes, such as reins/production");
            }
            checkKey("accessKeySecret", accessKeySecret, secrets);
            checkKey("secretKeySecret", secretKeySecret, secrets);
        }

        private static void checkKey(String field, @Nullable String name, Set<String> secrets) {
            if (name == null || !secrets.contains(name)) {
                // The value is not quoted, since it may be the key itself.
                throw Field.invalid("artifacts.s3." + field, "must be the name of an entry under `secrets`");
            }
        }
    }

    /** Whether the store is in the data directory, and so this process's alone. */
    boolean inDataDirectory() {
        return directory == null && s3 == null;
    }

    List<String> keyNames() {
        return s3 == null
                ? List.of()
                : Stream.of(s3.accessKeySecret(), s3.secretKeySecret())
                        .filter(Objects::nonNull)
                        .toList();
    }

    ArtifactSettings settings(DataDirectory data, Vault vault) {
        return new ArtifactSettings(s3 != null ? s3.store(vault) : new DirectoryStore(root(data)), maxBytes());
    }

    private Path root(DataDirectory data) {
        String place = requireNonNullElse(directory, "artifacts");
        try {
            return data.subdirectory(place);
        } catch (IOException e) {
            throw Field.invalid(
                    "artifacts.directory",
                    "cannot be made (%s). Make it for this user, or choose another".formatted(e));
        }
    }

    private long maxBytes() {
        return (long) (requireNonNullElse(maxGigabytes, DEFAULT_GIGABYTES) * 1e9);
    }

    void check(Set<String> secrets) {
        Field.positive("artifacts.maxGigabytes", maxGigabytes);
        if (directory != null && s3 != null) {
            throw Field.invalid("artifacts", "may have `directory` or `s3`, but not both");
        } else if (directory != null) {
            Config.checkAbsolute("artifacts.directory", directory);
        } else if (s3 != null) {
            s3.check(secrets);
            if (maxBytes() > S3Store.MAX_BYTES) {
                throw Field.invalid(
                        "artifacts.maxGigabytes",
                        "may be at most %d with `s3`".formatted(S3Store.MAX_BYTES / 1_000_000_000));
            }
        }
    }
}
