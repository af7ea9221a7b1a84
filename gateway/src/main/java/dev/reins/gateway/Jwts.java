package dev.reins.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.ext.auth.authentication.TokenCredentials;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns an OIDC issuer's JWT into the tenant that its claim names. */
final class Jwts {
    private static final Pattern SIGNED = Pattern.compile("[\\w-]+\\.[\\w-]+\\.[\\w-]+");
    private static final Pattern PUBLIC_KEY_ALGORITHM = Pattern.compile("(RS|PS|ES)(256|384|512)|EdDSA");

    private final GatewaySettings.Oidc oidc;
    private final IssuerKeys keys;

    Jwts(GatewaySettings.Oidc oidc, Context context) {
        this.oidc = oidc;
        keys = new IssuerKeys(oidc, context);
    }

    static boolean isShapedLikeOne(String token) {
        return SIGNED.matcher(token).matches();
    }

    Future<Caller> read(String jwt) {
        JsonNode header = part(jwt, 0);
        if (!PUBLIC_KEY_ALGORITHM.matcher(header.path("alg").asText()).matches()) {
            throw refused("is not signed with a public-key algorithm, such as RS256");
        }
        return keys.verifier(header.path("kid").asText())
                .compose(verifier -> verifier.authenticate(new TokenCredentials(jwt))
                        .recover(_ -> Future.failedFuture(refused(
                                "has a wrong signature, issuer or audience, has expired, or is not valid yet"))))
                .map(_ -> callerOf(part(jwt, 1)));
    }

    private Caller callerOf(JsonNode claims) {
        if (!claims.path("exp").isNumber()) {
            throw refused("has no `exp`");
        }
        JsonNode claim = claims.path(oidc.tenantClaim());
        List<String> named = (claim.isArray() ? claim.valueStream() : Stream.of(claim))
                .filter(JsonNode::isTextual)
                .map(JsonNode::textValue)
                .filter(oidc.tenants()::contains)
                .distinct()
                .toList();
        if (named.size() != 1) {
            throw refused(
                    "must name, in its claim `%s`, exactly one tenant that the gateway's configuration opens to JWTs"
                            .formatted(oidc.tenantClaim()));
        }
        return Caller.ofTenant(named.getFirst(), (long) (claims.path("exp").doubleValue() * 1000));
    }

    private static JsonNode part(String jwt, int index) {
        try {
            return Json.MAPPER.readTree(Base64.getUrlDecoder().decode(jwt.split("\\.", -1)[index]));
        } catch (IOException | IllegalArgumentException _) {
            throw refused("is malformed");
        }
    }

    private static Refusal refused(String why) {
        return new Refusal(ErrorCode.UNAUTHORIZED, "The JWT %s. Get another from the issuer.".formatted(why));
    }
}
