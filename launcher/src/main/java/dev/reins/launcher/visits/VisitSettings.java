package dev.reins.launcher.visits;

import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The launcher's server for services and files.
 *
 * @param url how viewers reach it, with no path. Each service has a host name one label below it
 * @param life that of a service's link
 */
public record VisitSettings(String host, int port, URI url, Duration life) {
    private static final Duration LONGEST_FILE_LIFE = Duration.ofMinutes(5);

    Duration fileLife() {
        return Collections.min(List.of(life, LONGEST_FILE_LIFE));
    }

    String serviceOrigin(String token) {
        return "%s://%s.%s".formatted(url.getScheme(), token, url.getAuthority());
    }

    /** What stands before the plain host in this host name, if anything does. */
    Optional<String> labelOf(String hostName) {
        String suffix = "." + url.getHost();
        String lower = hostName.toLowerCase(Locale.ROOT);
        return lower.endsWith(suffix)
                ? Optional.of(lower.substring(0, lower.length() - suffix.length()))
                : Optional.empty();
    }
}
