package dev.reins.launcher.holder;

import dev.reins.launcher.scripted.HttpFailure;
import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Json;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that a key holder inside a sandbox is told: one run's key and token, and this package's rules as data. */
public final class GuardOrder {
    private GuardOrder() {}

    /** Where that run's agent finds its model. The holder wants the run's id beside the token. */
    public static String url(int port, String runId) {
        return "http://127.0.0.1:" + port + prefix(runId);
    }

    private static String prefix(String runId) {
        return "/" + runId + KeyHolder.BASE_PATH;
    }

    /** As the guard's relay.py reads it. */
    public static byte[] of(String runId, String token, URI baseUrl, String modelKey, Instant until)
            throws MalformedURLException {
        String key = Upstream.sendable(modelKey);
        // Unlike a URI, it takes a host with an underscore.
        URL server = baseUrl.toURL();
        String name = server.getHost() + (server.getPort() < 0 ? "" : ":" + server.getPort());
        return Json.bytes(Map.of(
                "prefix", prefix(runId),
                "token", token,
                "key", key,
                "expiresAtSecond", until.getEpochSecond() + 1,
                "routes",
                        Endpoint.RULES.stream()
                                .map(rule -> route(rule, server.getProtocol() + "://" + name, baseUrl))
                                .toList(),
                "parameters", Stream.ofNullable(baseUrl.getRawQuery()).toList(),
                "hiddenInErrors", new Masker(List.of(key)).spellings(),
                "hiddenInReplies", key.length() >= KeyFilter.MIN_KEY_CHARS ? List.of(key) : List.of(),
                "rules", rules(),
                "refusals", refusals(name)));
    }

    private static Map<String, String> route(Endpoint.Rule rule, String origin, URI baseUrl) {
        String paths = rule.paths().pattern();
        return Map.of("call", rule.method() + " " + paths, "base", origin + Endpoint.base(baseUrl, paths));
    }

    private static Map<String, ?> rules() {
        return Map.of(
                "toModel", HeaderRules.TO_MODEL.pattern(),
                "notToAgent", HeaderRules.NOT_TO_AGENT.pattern(),
                "retryAfter", HeaderRules.RETRY_AFTER_SECONDS,
                "keptParameters", Endpoint.KEPT_PARAMETERS,
                "maxCalls", Account.MAX_OPEN_CALLS,
                "maxRequestBytes", Call.MAX_REQUEST_BYTES,
                "maxErrorBytes", Call.MAX_ERROR_BYTES);
    }

    private static Map<String, ?> refusals(String model) {
        return Map.of(
                "stranger", refusal(401, Relay.NO_PASS),
                "webSocket", refusal(426, Relay.NO_WEBSOCKET),
                "unknownCall", refusal(404, Relay.UNKNOWN_CALL),
                "tooLarge", refusal(413, Call.TOO_LARGE),
                "redirect", refusal(502, Call.redirected(model, "3xx")),
                "noAnswer", refusal(502, Call.unanswered(model)));
    }

    private static Map<String, ?> refusal(int status, String message) {
        return Map.of("status", status, "body", new HttpFailure(status, message).body());
    }
}
