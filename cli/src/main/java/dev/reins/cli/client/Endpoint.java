package dev.reins.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.ServerInfo;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A gateway's address, with no slash at its end, the token for it, and perhaps the PEM file of its certificate authority. */
public record Endpoint(String url, String token, @Nullable String ca) {
    /** What {@code REINS_URL} and {@code REINS_TOKEN} name, if the first is set. */
    public static Optional<Endpoint> fromEnvironment(Map<String, String> environment) {
        String url = environment.getOrDefault("REINS_URL", "").strip();
        String token = environment.getOrDefault("REINS_TOKEN", "").strip();
        if (url.isEmpty()) {
            return Optional.empty();
        } else if (!isGatewayUrl(url)) {
            throw Field.invalid("REINS_URL", "must be an http or https URL, such as http://127.0.0.1:7420");
        } else if (!token.matches("\\p{Graph}+")) {
            throw Field.invalid(
                    "REINS_TOKEN", "must hold the token from the server's server.json when REINS_URL is set");
        }
        String ca = environment.getOrDefault("REINS_CA", "");
        return Optional.of(new Endpoint(url.replaceFirst("/+$", ""), token, ca.isEmpty() ? null : ca));
    }

    private static boolean isGatewayUrl(String url) {
        try {
            URI parsed = URI.create(url);
            return url.matches("https?://[^@?#]+") && parsed.getHost() != null && parsed.getPort() <= 65_535;
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }

    public static Endpoint of(DataDirectory data) {
        ServerInfo server;
        try {
            server = data.runningServer()
                    .orElseThrow(() -> new Refusal(
                            ErrorCode.UNAVAILABLE,
                            "No server is running in %s. Start one with `reins up --detach`, or name another with --data, or with REINS_URL and REINS_TOKEN."
                                    .formatted(data.root())));
        } catch (IOException e) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The data directory cannot be read (%s). Choose another with --data.".formatted(e));
        }
        if (server.url() == null || server.token() == null) {
            throw new Refusal(
                    ErrorCode.UNSUPPORTED,
                    "The server in %s runs no gateway. Name one with REINS_URL and REINS_TOKEN."
                            .formatted(data.root()));
        }
        return new Endpoint(server.url(), server.token(), server.ca());
    }

    /** The token is in the fragment, which a browser sends to no server. */
    public String consoleLink() {
        return url + "/#token=" + URLEncoder.encode(token, UTF_8);
    }

    boolean isLoopback() {
        return String.valueOf(URI.create(url).getHost()).matches("localhost|127(\\.\\d+){3}|\\[::1]");
    }

    String authorization() {
        return "Bearer " + token;
    }

    Refusal unreachable(Throwable why) {
        if (Stream.iterate(why, Objects::nonNull, Throwable::getCause)
                .anyMatch(CertificateException.class::isInstance)) {
            return new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The certificate of %s is not trusted (%s). Use a name that it is for, and name a private authority's PEM file in REINS_CA, or in the server's gateway.tls.ca."
                            .formatted(url, why.getMessage()));
        }
        return new Refusal(
                ErrorCode.UNAVAILABLE,
                "The server at %s does not answer (%s). Check the address, and that it is running."
                        .formatted(
                                url,
                                requireNonNullElse(
                                        why.getMessage(), why.getClass().getSimpleName())));
    }

    @Override
    public String toString() {
        return url;
    }
}
