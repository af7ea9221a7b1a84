package dev.reins.cli.server;

import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.secrets.Vault;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.daytona.DaytonaAccount;
import dev.reins.sandboxes.daytona.DaytonaProvider;
import dev.reins.sandboxes.daytona.DaytonaSettings;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The configuration's {@code providers.daytona}.
 *
 * @param keySecret an entry under `secrets`. The default needs none, and is then the variable of that name
 */
public record DaytonaSection(
        @Nullable String apiUrl,
        @Nullable String keySecret,
        @Nullable String organization,
        @Nullable String snapshot,
        @Nullable String volume,
        @Nullable Integer autoStopMinutes) {
    static final DaytonaSection DEFAULT = new DaytonaSection(null, null, null, null, null, null);

    private static final String DEFAULT_KEY = "DAYTONA_API_KEY";
    /** Several keep-alives must fit into it. */
    private static final int MIN_AUTO_STOP_MINUTES = 5;

    String keyName() {
        return requireNonNullElse(keySecret, DEFAULT_KEY);
    }

    public DaytonaAccount account(Map<String, Vault.Secret> secrets, Map<String, String> environment) {
        Vault.Secret secret = secrets.getOrDefault(keyName(), new Vault.Secret(DEFAULT_KEY, null, List.of()));
        var vault = new Vault(Map.of(keyName(), secret), Set.of(), environment);
        DaytonaAccount.Key key = () -> {
            try {
                return vault.forOperator(keyName()).strip();
            } catch (Refusal unusable) {
                throw new SandboxRefusal(unusable.getMessage() + " It must hold the API key for Daytona.");
            }
        };
        return new DaytonaAccount(URI.create(requireNonNullElse(apiUrl, DaytonaAccount.CLOUD)), key, organization);
    }

    DaytonaProvider provider(Map<String, Vault.Secret> secrets, Map<String, String> environment) {
        DaytonaSettings usual = DaytonaSettings.DEFAULT;
        return new DaytonaProvider(
                account(secrets, environment),
                new DaytonaSettings(
                        requireNonNullElse(snapshot, usual.snapshot()),
                        requireNonNullElse(volume, usual.volume()),
                        requireNonNullElse(autoStopMinutes, usual.autoStopMinutes()),
                        usual.keepAlive(),
                        usual.patience()));
    }

    void check(Map<String, Vault.Secret> secrets) {
        if (apiUrl != null && !isPlainUrl(apiUrl)) {
            throw invalid(
                    "apiUrl",
                    "must be an http or https URL with no credentials or query, such as " + DaytonaAccount.CLOUD);
        } else if (!keyName().equals(DEFAULT_KEY) && !secrets.containsKey(keyName())) {
            // The value is not quoted, since it may be the key itself.
            throw invalid("keySecret", "must be the name of an entry under `secrets`");
        } else if (autoStopMinutes != null && autoStopMinutes < MIN_AUTO_STOP_MINUTES) {
            throw invalid("autoStopMinutes", "must be at least " + MIN_AUTO_STOP_MINUTES);
        }
        checkName("organization", organization);
        checkName("snapshot", snapshot);
        checkName("volume", volume);
    }

    static boolean isPlainUrl(String url) {
        try {
            return url.matches("https?://[^\\s@?#]+") && new URI(url).getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static void checkName(String field, @Nullable String name) {
        if (name != null && !name.matches("\\w[\\w.:/-]*")) {
            throw invalid(field, "must be a name of letters, digits and `_ . - : /`");
        }
    }

    private static Refusal invalid(String field, String why) {
        return Field.invalid("providers.daytona." + field, why);
    }
}
