package dev.reins.launcher.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The secrets that the configuration lists. Each is read when a run needs it, so a changed file takes effect. */
public final class Vault {
    static final int MAX_SECRET_BYTES = 16 * 1024;

    private final Map<String, Secret> secrets;
    private final Set<String> reserved;
    private final Map<String, String> environment;

    /** Where a secret is kept, and whose runs may name it: the default tenant's, unless tenants are listed. */
    public record Secret(@Nullable String env, @Nullable String file, List<String> tenants) {}

    /** @param reserved the names that the configuration itself uses, which no run may name */
    public Vault(Map<String, Secret> secrets, Set<String> reserved, Map<String, String> environment) {
        this.secrets = secrets;
        this.reserved = reserved;
        this.environment = environment;
    }

    public String forRun(String tenant, String name) {
        Secret secret = secrets.get(name);
        boolean allowed = secret != null
                && !reserved.contains(name)
                && (secret.tenants().isEmpty()
                        ? tenant.equals(RunKey.DEFAULT_TENANT)
                        : secret.tenants().contains(tenant));
        if (!allowed) {
            throw new Refusal(
                    ErrorCode.UNSUPPORTED,
                    "This run may not use a secret named %s. List it for the run's tenant under `secrets` in the launcher's configuration; a model's or a provider's key or a tenant's token cannot be named."
                            .formatted(name));
        }
        return forOperator(name);
    }

    public String forOperator(String name) {
        Secret secret = requireNonNull(secrets.get(name));
        String value = secret.file() != null
                ? read(name, secret.file())
                : environment.getOrDefault(requireNonNull(secret.env()), "");
        String place = secret.file() != null
                ? "the file " + secret.file()
                : "the variable %s of the server".formatted(secret.env());
        if (value.isEmpty()) {
            throw unusable(name, "%s is empty or not set".formatted(place));
        } else if (value.getBytes(UTF_8).length > MAX_SECRET_BYTES || value.indexOf('\0') >= 0) {
            throw unusable(name, "%s must hold at most 16 KiB of text, with no NUL".formatted(place));
        }
        return value;
    }

    Optional<String> fromEnvironment(String variable) {
        return Optional.ofNullable(environment.get(variable)).filter(value -> !value.isEmpty());
    }

    private static String read(String name, String file) {
        try {
            // Editors add a byte order mark and a line end, which are no part of a token.
            return Files.readString(Path.of(file)).replaceAll("^\\uFEFF|[\\r\\n]+\\z", "");
        } catch (IOException e) {
            throw unusable(
                    name,
                    "the file %s cannot be read as UTF-8 text (%s)"
                            .formatted(file, e.getClass().getSimpleName()));
        }
    }

    private static Refusal unusable(String name, String why) {
        return new Refusal(ErrorCode.SETUP_FAILED, "The secret %s cannot be used: %s.".formatted(name, why));
    }
}
