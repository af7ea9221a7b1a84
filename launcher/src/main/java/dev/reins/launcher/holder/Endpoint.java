package dev.reins.launcher.holder;

import dev.reins.launcher.meter.Dialect;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that an agent may make.
 *
 * @param path under the model's base URL
 * @param dialect null if its reply counts no tokens
 * @param unmetered whether it costs money all the same
 */
record Endpoint(String path, @Nullable Dialect dialect, boolean unmetered) {
    private static final Pattern ASKS_FOR_BETA = Pattern.compile("(^|&)beta=true(&|$)");

    /** By the path as it was sent, which is never decoded: no other spelling of it passes. */
    static Optional<Endpoint> of(String method, String rawPath) {
        if (!rawPath.startsWith(KeyHolder.BASE_PATH + "/")) {
            return Optional.empty();
        }
        String path = rawPath.substring(KeyHolder.BASE_PATH.length());
        return Optional.ofNullable(
                switch (method + " " + path) {
                    case "POST /responses", "POST /responses/compact" -> new Endpoint(path, Dialect.RESPONSES, false);
                    case "POST /chat/completions" -> new Endpoint(path, Dialect.CHAT_COMPLETIONS, false);
                    case "POST /messages" -> new Endpoint(path, Dialect.MESSAGES, false);
                    case "POST /messages/count_tokens", "GET /models" -> new Endpoint(path, null, false);
                    // Agents' own tools.
                    case "POST /images/generations",
                            "POST /images/edits",
                            "POST /videos/generations",
                            "POST /alpha/search" -> new Endpoint(path, null, true);
                    default ->
                        method.equals("GET") && path.matches("/videos/[\\w-]{1,128}")
                                ? new Endpoint(path, null, true)
                                : null;
                });
    }

    /** The path and query to ask the model for. Of the agent's query, only what Claude Code needs is kept. */
    String target(URI baseUrl, @Nullable String agentsQuery) {
        String base = baseUrl.getRawPath().replaceFirst("/+$", "");
        // Anthropic's base URLs are written without the version.
        String version = path.startsWith("/messages") && !base.endsWith("/v1") ? "/v1" : "";
        String query = Stream.concat(
                        Stream.ofNullable(baseUrl.getRawQuery()),
                        Stream.ofNullable(agentsQuery)
                                .filter(ASKS_FOR_BETA.asPredicate())
                                .map(_ -> "beta=true"))
                .collect(Collectors.joining("&"));
        return base + version + path + (query.isEmpty() ? "" : "?" + query);
    }
}
