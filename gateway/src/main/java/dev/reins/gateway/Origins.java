package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells browsers which other sites' pages may use the API, and keeps the rest from opening a socket. */
record Origins(Set<String> allowed) {
    private static final String EXPOSED =
            "Location, Retry-After, ETag, Content-Range, Content-Disposition, Accept-Ranges";

    private static final Pattern WEB_URL = Pattern.compile("(https?://[\\w.:\\[\\]-]+)(/\\p{Graph}*)?");

    void check(RoutingContext request) {
        HttpServerRequest http = request.request();
        HttpServerResponse response = request.response().putHeader("Vary", "Origin");
        String origin = http.getHeader("Origin");
        boolean preflight = http.method().equals(HttpMethod.OPTIONS);
        if (origin != null && allowed.contains(origin)) {
            response.putHeader("Access-Control-Allow-Origin", origin)
                    .putHeader("Access-Control-Expose-Headers", EXPOSED);
            if (preflight) {
                response.putHeader("Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE")
                        .putHeader("Access-Control-Allow-Headers", "Authorization, *")
                        .putHeader("Access-Control-Max-Age", "600")
                        .setStatusCode(204)
                        .end();
                return;
            }
        } else if (origin != null
                && (preflight || http.canUpgradeToWebSocket())
                && !isOwn(origin, http.getHeader("Host"))) {
            // A browser keeps any other answer from the page by itself.
            throw new Refusal(
                    ErrorCode.FORBIDDEN,
                    "Pages of this origin may not use the gateway. List it under `gateway.allowedOrigins` in the configuration.");
        }
        request.next();
    }

    /** Whether this is the URL of a web page that has none of the console's rights. */
    boolean isForeign(String url, @Nullable String ownHost) {
        Matcher parts = WEB_URL.matcher(url.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return false;
        }
        String origin = parts.group(1).replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
        return !isOwn(origin, ownHost) && !allowed.contains(origin);
    }

    /** In either scheme, since a proxy may have taken the TLS off. */
    private static boolean isOwn(String origin, @Nullable String ownHost) {
        return origin.replaceFirst("^https?://", "").equalsIgnoreCase(ownHost);
    }
}
