package dev.reins.cli.server;

import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.visits.VisitSettings;
import dev.reins.schemas.Field;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The configuration's {@code services}. */
public record ServicesSection(
        String host, @Nullable Integer port, @Nullable String url, Integer ttlSeconds) {
    private static final String URL_VARIABLE = "REINS_SERVICES_URL";
    private static final int DEFAULT_TTL_SECONDS = 3600;
    private static final int MAX_TTL_SECONDS = 86_400;
    private static final Pattern URL = Pattern.compile(
            "(?i)(https?://)\\*\\.((?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\\.)*[a-z](?:[a-z0-9-]*[a-z0-9])?(?::\\d{1,5})?)/?");

    static final ServicesSection DEFAULT = new ServicesSection(Ports.LOOPBACK, null, null, DEFAULT_TTL_SECONDS);

    public ServicesSection {
        host = requireNonNullElse(host, Ports.LOOPBACK);
        ttlSeconds = requireNonNullElse(ttlSeconds, DEFAULT_TTL_SECONDS);
    }

    void check() {
        if (host.isBlank()) {
            throw Field.invalid("services.host", "is empty. Leave it out for loopback");
        } else if (port != null && (port < 1 || port > 65_535)) {
            throw Field.invalid("services.port", "must be from 1 to 65535");
        } else if (ttlSeconds < 1 || ttlSeconds > MAX_TTL_SECONDS) {
            throw Field.invalid("services.ttlSeconds", "must be from 1 to " + MAX_TTL_SECONDS);
        } else if (url != null) {
            plain("services.url", url);
        }
    }

    int choosePort(Ports ports, int last) {
        InetAddress address = Ports.own("services.host", host);
        return port == null
                ? ports.preferably(address, last)
                : ports.exactly(address, port, "Choose another as services.port.");
    }

    /** The variable lets launchers share a file. */
    VisitSettings settings(int chosenPort, Map<String, String> environment) {
        String supplied = environment.getOrDefault(URL_VARIABLE, "").strip();
        URI plain = supplied.isEmpty()
                ? plain("services.url", requireNonNullElse(url, "http://*.localhost:" + chosenPort))
                : plain(URL_VARIABLE, supplied);
        return new VisitSettings(host, chosenPort, plain, Duration.ofSeconds(ttlSeconds));
    }

    private static URI plain(String field, String pattern) {
        Matcher parts = URL.matcher(pattern);
        if (!parts.matches()) {
            throw Field.invalid(
                    field, "must be a URL such as https://*.preview.example.com, with the star and no path");
        }
        return URI.create((parts.group(1) + parts.group(2)).toLowerCase(Locale.ROOT));
    }
}
