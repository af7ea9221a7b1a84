package dev.reins.schemas;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code sandbox.network.allow}.
 *
 * @param host a name in lower case, perhaps after {@code *.}, or an IP address without brackets
 * @param port null for any
 */
public record HostPattern(String host, @Nullable Integer port) {
    private static final Pattern ENTRY =
            Pattern.compile("(?:\\[([0-9a-f.]*:[0-9a-f:.]+)]|([^:]+?)\\.?)(?::(\\d{1,5}))?");
    private static final Pattern URL = Pattern.compile("(?is)(https?)://(?:[^/?#]*@)?([^/?#]*).*");

    /** Resolvers take a name that ends in a number for an address. */
    private static final Pattern NAME = Pattern.compile("(\\*\\.)?([\\w-]{1,63}\\.)*[a-z][\\w-]{0,62}");

    private static final Pattern IPV4 = Pattern.compile("((0|[1-9]\\d{0,2})\\.){3}(0|[1-9]\\d{0,2})");

    private static final int MAX_CHARS = 260;
    private static final int MAX_PORT = 65_535;

    public static HostPattern parse(String field, String entry) {
        return read(entry)
                .orElseThrow(
                        () -> Field.invalid(
                                field,
                                "must be a host with no scheme or path, such as example.com, *.example.com, example.com:8443, 192.0.2.7 or [2001:db8::7]"));
    }

    /** The one host and port that a URL leads to. */
    public static HostPattern ofUrl(String field, String url) {
        Matcher parts = URL.matcher(url);
        HostPattern named = (parts.matches() ? read(parts.group(2)) : Optional.<HostPattern>empty())
                .filter(it -> !it.isWildcard())
                .orElseThrow(() -> Field.invalid(
                        field, "must be an http or https URL with an ASCII host, to go with `sandbox.network`"));
        return named.port != null
                ? named
                : new HostPattern(named.host, parts.group(1).equalsIgnoreCase("http") ? 80 : 443);
    }

    private static Optional<HostPattern> read(String entry) {
        Matcher parts = ENTRY.matcher(entry.toLowerCase(Locale.ROOT));
        if (entry.length() > MAX_CHARS || !parts.matches()) {
            return Optional.empty();
        }
        Integer port = parts.group(3) == null ? null : Integer.valueOf(parts.group(3));
        String host = requireNonNullElse(parts.group(1), parts.group(2));
        if (port != null && (port == 0 || port > MAX_PORT)) {
            return Optional.empty();
        } else if (NAME.matcher(host).matches()) {
            return Optional.of(new HostPattern(host, port));
        }
        try {
            return Optional.of(host)
                    .filter(it -> it.contains(":") || IPV4.matcher(it).matches())
                    .map(it -> new HostPattern(InetAddress.ofLiteral(it).getHostAddress(), port));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    boolean isAddress() {
        return !NAME.matcher(host).matches();
    }

    boolean isLoopback() {
        return isAddress() ? InetAddress.ofLiteral(host).isLoopbackAddress() : host.equals("localhost");
    }

    boolean covers(String name) {
        return isWildcard() ? name.endsWith(host.substring(1)) : name.equals(host);
    }

    private boolean isWildcard() {
        return host.startsWith("*");
    }
}
