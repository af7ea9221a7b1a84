package dev.reins.sandboxes.proxy;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a client asks of the proxy.
 *
 * @param host as the client spelt it, but without brackets
 * @param head what the host is sent first. Empty for a tunnel
 */
record ProxyRequest(String host, int port, String head) {
    private static final int MAX_HEAD_BYTES = 64 * 1024;
    private static final int MAX_PORT = 65_535;
    private static final String AUTHORITY =
            "(?<authority>(?:\\[(?<address>[0-9A-Fa-f.]{0,4}:[0-9A-Fa-f:.]{1,44})]|(?<name>[\\w.-]{1,254}))(?::(?<port>\\d{1,5}))?)";
    private static final Pattern TUNNEL = Pattern.compile("CONNECT " + AUTHORITY + " HTTP/1\\.[01]");
    private static final Pattern PLAIN = Pattern.compile(
            "(?<method>[A-Z-]+) (?i:http)://" + AUTHORITY + "(?:/|(?=[? ]))(?<rest>\\S* HTTP/1\\.[01])");
    private static final Pattern REPLACED = Pattern.compile("(?i)(host|connection|keep-alive|proxy-[\\w-]+):");

    /** Reads no further than the head. Empty if that is too long, or not meant for a proxy. */
    static Optional<ProxyRequest> read(InputStream client) throws IOException {
        List<String> lines = new ArrayList<>();
        var line = new StringBuilder();
        for (int count = 0, next; count < MAX_HEAD_BYTES && (next = client.read()) >= 0; count++) {
            if (next == '\n' && line.isEmpty()) {
                return lines.isEmpty() ? Optional.empty() : parse(lines.getFirst(), lines.subList(1, lines.size()));
            } else if (next == '\n') {
                lines.add(line.toString());
                line.setLength(0);
            } else if (next != '\r') {
                line.append((char) next);
            }
        }
        return Optional.empty();
    }

    private static Optional<ProxyRequest> parse(String first, List<String> headers) {
        Matcher tunnel = TUNNEL.matcher(first);
        Matcher plain = PLAIN.matcher(first);
        if (tunnel.matches()) {
            return to(tunnel, "443", "");
        } else if (!plain.matches()) {
            return Optional.empty();
        }
        // One request a connection, since the client's next one may be for another host.
        return to(
                plain,
                "80",
                "%s /%s\r\nHost: %s\r\nConnection: close\r\n%s\r\n"
                        .formatted(
                                plain.group("method"),
                                plain.group("rest"),
                                plain.group("authority"),
                                headers.stream()
                                        .filter(header ->
                                                !REPLACED.matcher(header).lookingAt())
                                        .map(header -> header + "\r\n")
                                        .collect(Collectors.joining())));
    }

    private static Optional<ProxyRequest> to(Matcher line, String usualPort, String head) {
        int port = Integer.parseInt(requireNonNullElse(line.group("port"), usualPort));
        return Optional.of(new ProxyRequest(requireNonNullElse(line.group("address"), line.group("name")), port, head))
                .filter(_ -> port <= MAX_PORT);
    }

    static String authority(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    String authority() {
        return authority(host, port);
    }
}
