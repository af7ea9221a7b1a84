package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Turns a token into the tenant that it speaks for. */
final class Access {
    private static final String TENANT = "tenant";
    private static final String SCHEME = "Bearer ";

    private final byte[] token;

    Access(String token) {
        this.token = token.getBytes(UTF_8);
    }

    String tenantOfToken(@Nullable String offered) {
        if (offered == null || !MessageDigest.isEqual(token, offered.getBytes(UTF_8))) {
            throw new Refusal(
                    ErrorCode.UNAUTHORIZED,
                    "The token is missing or wrong. Send `Authorization: Bearer TOKEN` with the token from server.json in the data directory.");
        }
        return RunKey.DEFAULT_TENANT;
    }

    String tenantOfHeader(@Nullable String authorization) {
        boolean bearer = authorization != null && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
        return tenantOfToken(
                bearer && authorization != null
                        ? authorization.substring(SCHEME.length()).strip()
                        : null);
    }

    void require(RoutingContext request) {
        request.put(TENANT, tenantOfHeader(request.request().getHeader("Authorization")))
                .next();
    }

    static String tenant(RoutingContext request) {
        return requireNonNull(request.get(TENANT));
    }

    /** The run that the path names, within the caller's tenant. */
    static RunKey run(RoutingContext request) {
        return new RunKey(tenant(request), Field.identifier("runId", requireNonNull(request.pathParam("id"))));
    }
}
