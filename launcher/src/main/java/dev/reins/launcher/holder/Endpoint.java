package dev.reins.launcher.holder;

import dev.reins.launcher.meter.Dialect;
import java.net.URI;
import java.util.List;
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
    /** Of the agent's query, only what Claude Code needs is kept. */
    static final List<String> KEPT_PARAMETERS = List.of("beta=true");

    static final List<Rule> RULES = List.of(
            new Rule("POST", "/responses(/compact)?", Dialect.RESPONSES, false),
            new Rule("POST", "/chat/completions", Dialect.CHAT_COMPLETIONS, false),
            new Rule("POST", "/messages", Dialect.MESSAGES, false),
            new Rule("POST", "/messages/count_tokens", null, false),
            new Rule("GET", "/models", null, false),
            // Agents' own tools.
            new Rule("POST", "/(images/generations|images/edits|videos/generations|alpha/search)", null, true),
            new Rule("GET", "/videos/[A-Za-z0-9_-]{1,128}", null, true));

    /** @param paths in what Java's and Python's patterns share */
    record Rule(String method, Pattern paths, @Nullable Dialect dialect, boolean unmetered) {
        Rule(String method, String paths, @Nullable Dialect dialect, boolean unmetered) {
            this(method, Pattern.compile(paths), dialect, unmetered);
        }
    }

    /** By the path as it was sent, which is never decoded: no other spelling of it passes. */
    static Optional<Endpoint> of(String method, String rawPath) {
        if (!rawPath.startsWith(KeyHolder.BASE_PATH + "/")) {
            return Optional.empty();
        }
        String path = rawPath.substring(KeyHolder.BASE_PATH.length());
        return RULES.stream()
                .filter(rule -> rule.method().equals(method)
                        && rule.paths().matcher(path).matches())
                .findFirst()
                .map(rule -> new Endpoint(path, rule.dialect(), rule.unmetered()));
    }

    /** What goes before a path that starts so. */
    static String base(URI baseUrl, String pathStart) {
        String base = baseUrl.getRawPath().replaceFirst("/+$", "");
        // Anthropic's base URLs are written without the version.
        return pathStart.startsWith("/messages") && !base.endsWith("/v1") ? base + "/v1" : base;
    }

    /** The path and query to ask the model for. */
    String target(URI baseUrl, @Nullable String agentsQuery) {
        String query = Stream.concat(
                        Stream.ofNullable(baseUrl.getRawQuery()),
                        KEPT_PARAMETERS.stream()
                                .filter(kept ->
                                        agentsQuery != null && ("&" + agentsQuery + "&").contains("&" + kept + "&")))
                .collect(Collectors.joining("&"));
        return base(baseUrl, path) + path + (query.isEmpty() ? "" : "?" + query);
    }
}
