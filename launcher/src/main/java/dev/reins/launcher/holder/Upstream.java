package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Sha256;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one model that a holder serves, and how to get there. It reaches the holder on stdin alone.
 *
 * @param baseUrl null for the scripted model, which the holder then runs itself
 * @param certificates PEM files of authorities to trust beside Java's
 * @param trustStore Java's properties for that
 */
public record Upstream(
        @Nullable URI baseUrl,
        @Nullable String key,
        @Nullable URI proxy,
        List<String> certificates,
        Map<String, String> trustStore) {
    public static final Upstream SCRIPTED = new Upstream(null, null, null, List.of(), Map.of());

    /** Agents refuse to start with no key, even for a model that needs none. */
    public static final String NO_KEY = "none";

    private static final List<String> SYSTEM_CERTIFICATES =
            List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");

    /** With the proxy and trust settings of this process, whose variables these are. */
    public static Upstream of(String baseUrl, @Nullable String key, Map<String, String> environment) {

        URI url = URI.create(baseUrl);
        List<String> certificates = Stream.concat(
                        Stream.of("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
                                .flatMap(name -> Stream.ofNullable(environment.get(name))),
                        SYSTEM_CERTIFICATES.stream())
                .map(file -> Path.of(file).toAbsolutePath())
                .filter(Files::isRegularFile)
                .map(Path::toString)
                .distinct()
                .toList();
        Map<String, String> trustStore = new HashMap<>();
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("javax.net.ssl.trustStore"))
                .forEach(name -> trustStore.put(name, System.getProperty(name)));
        // The holder works in another directory.
        trustStore.computeIfPresent(
                "javax.net.ssl.trustStore",
                (_, file) -> file.equals("NONE")
                        ? file
                        : Path.of(file).toAbsolutePath().toString());
        return new Upstream(
                url,
                key == null ? null : sendable(key),
                proxy(url, environment).orElse(null),
                certificates,
                trustStore);
    }

    static String sendable(String key) {
        if (!key.strip().matches("[ -~]+")) {
            throw new Refusal(
                    ErrorCode.MODEL_AUTH,
                    "The model key cannot be sent, as it is not one line of ASCII. Correct it where the launcher reads it.");
        }
        return key.strip();
    }

    public static boolean isLoopback(URI url) {
        return host(url).matches("localhost|127(\\.\\d+){3}|\\[::1]");
    }

    private static String host(URI url) {
        return String.valueOf(url.getAuthority()).toLowerCase(Locale.ROOT).replaceFirst(":\\d*$", "");
    }

    private static Optional<URI> proxy(URI url, Map<String, String> environment) {
        String host = host(url);
        boolean exempt = isLoopback(url)
                || variable("no_proxy", environment).stream()
                        .flatMap(list -> Stream.of(list.toLowerCase(Locale.ROOT).split("[,\\s]+")))
                        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
                        .anyMatch(entry -> entry.equals("*")
                                || ("." + host).endsWith("." + entry)
                                || entry.equals(host + ":" + url.getPort()));
        return exempt
                ? Optional.empty()
                : variable(url.getScheme() + "_proxy", environment)
                        .or(() -> variable("all_proxy", environment))
                        .map(Upstream::parseProxy)
                        .or(() -> javasProxy(url));
    }

    private static Optional<String> variable(String name, Map<String, String> environment) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT))
                .map(it -> environment.getOrDefault(it, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    private static URI parseProxy(String text) {
        try {
            URI proxy = new URI(text.contains("://") ? text : "http://" + text).parseServerAuthority();
            if (proxy.getHost() != null && proxy.getScheme().matches("(?i)http|socks5h?")) {
                return proxy;
            }
        } catch (URISyntaxException _) {
            // Not quoted, as it may hold a password.
        }
        throw new Refusal(
                ErrorCode.SETUP_FAILED,
                "The launcher's proxy variable must be an http:// or socks5:// URL. Correct it, or list the model's host in NO_PROXY.");
    }

    private static Optional<URI> javasProxy(URI url) {
        // A URI has no host if that has an underscore.
        Proxy proxy = url.getHost() == null
                ? Proxy.NO_PROXY
                : ProxySelector.getDefault().select(url).getFirst();
        return proxy.address() instanceof InetSocketAddress address
                ? Optional.of(parseProxy("%s://%s:%d"
                        .formatted(
                                proxy.type() == Proxy.Type.SOCKS ? "socks5" : "http",
                                address.getHostString(),
                                address.getPort())))
                : Optional.empty();
    }

    /** Tells two endpoints apart without showing either. */
    String endpointDigest() {
        return Sha256.hex(String.valueOf(baseUrl).getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "Upstream";
    }
}
