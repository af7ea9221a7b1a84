package dev.reins.launcher.holder;

import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.secrets.Masker;
import io.vertx.core.MultiMap;
import java.util.regex.Pattern;

/** Which headers pass a holder, and where the key goes. */
final class HeaderRules {
    private static final String API_KEY = "x-api-key";
    private static final String BEARER = "Bearer ";
    static final String RETRY_AFTER_SECONDS = "5";

    /** Those that the agents send. Some gateways take from others the host to which they send the key. */
    static final Pattern TO_MODEL = Pattern.compile(
            "accept|content-(type|length|encoding)|user-agent|originator|version|openai-beta|x-app|x-client-request-id"
                    + "|(session|thread|conversation)[-_]id|(anthropic|x-(anthropic|claude|codex|grok|openai|stainless|xai))-[\\w-]+",
            Pattern.CASE_INSENSITIVE);

    static final Pattern NOT_TO_AGENT = Pattern.compile(
            "connection|keep-alive|transfer-encoding|content-length|trailer|upgrade|proxy-.*|set-cookie|alt-svc",
            Pattern.CASE_INSENSITIVE);

    private HeaderRules() {}

    static String token(MultiMap fromAgent) {
        String authorization = requireNonNullElse(fromAgent.get("authorization"), "");
        return requireNonNullElse(fromAgent.get(API_KEY), authorization.replaceFirst("(?i)^" + BEARER, ""));
    }

    /** The key takes the token's place. */
    static MultiMap toModel(MultiMap fromAgent, String key) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        fromAgent.forEach((name, value) -> {
            if (TO_MODEL.matcher(name).matches()) {
                headers.add(name, value);
            }
        });
        headers.set("accept-encoding", "identity");
        return fromAgent.contains(API_KEY) ? headers.set(API_KEY, key) : headers.set("authorization", BEARER + key);
    }

    static MultiMap toAgent(int status, MultiMap fromModel, Masker masker) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        fromModel.forEach((name, value) -> {
            if (!NOT_TO_AGENT.matcher(name).matches()) {
                headers.add(name, masker.mask(value));
            }
        });
        // Codex retries a 429 only when told how long to wait.
        return status == 429 && !headers.contains("retry-after")
                ? headers.set("retry-after", RETRY_AFTER_SECONDS)
                : headers;
    }
}
