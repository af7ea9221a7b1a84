package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Sha256;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a token of any kind into its caller. No message quotes a token. Used on the event loop. */
final class Authenticator {
    private static final int MAX_TOKEN_CHARS = 16 * 1024;

    /** By digest, so that the time a look-up takes says nothing about any token. */
    private final Map<String, String> tenantsByDigest = new HashMap<>();

    private final @Nullable Jwts jwts;
    private final SigningKey signingKey;
    private final Quotas quotas;

    Authenticator(GatewaySettings settings, Context context, SigningKey signingKey, Quotas quotas) {
        settings.tokens().forEach((token, tenant) -> tenantsByDigest.put(digest(token), tenant));
        jwts = settings.oidc() == null ? null : new Jwts(settings.oidc(), context);
        this.signingKey = signingKey;
        this.quotas = quotas;
    }

    static Refusal missingOrWrong() {
        return new Refusal(
                ErrorCode.UNAUTHORIZED,
                "The token is missing or wrong. Send `Authorization: Bearer TOKEN` with your tenant's token, or the one from server.json in the data directory.");
    }

    /** @param inUrl whether it came as {@code ?token=}, where proxies and browsers record it */
    Future<Caller> identify(String token, boolean inUrl, String address) {
        return Future.succeededFuture(token)
                .compose(_ -> read(token, inUrl))
                .map(caller -> {
                    if (caller.expiresAt() <= System.currentTimeMillis()) {
                        throw Caller.expired();
                    }
                    return caller;
                })
                .recover(failure -> Future.failedFuture(
                        failure instanceof Refusal refusal && refusal.code() == ErrorCode.UNAUTHORIZED
                                ? quotas.countFailure(address, refusal)
                                : failure));
    }

    private Future<Caller> read(String token, boolean inUrl) {
        if (token.length() > MAX_TOKEN_CHARS) {
            throw missingOrWrong();
        }
        String tenant = inUrl ? null : tenantsByDigest.get(digest(token));
        if (tenant != null) {
            return Future.succeededFuture(Caller.ofTenant(tenant, Caller.NEVER));
        } else if (token.startsWith(RunTokens.PREFIX)) {
            return signingKey.get().map(key -> RunTokens.read(token, key));
        } else if (inUrl) {
            throw new Refusal(
                    ErrorCode.UNAUTHORIZED,
                    "Only a run token works as `?token=`. Send any other as `Authorization: Bearer TOKEN`.");
        } else if (jwts != null && Jwts.isShapedLikeOne(token)) {
            return jwts.read(token);
        }
        throw missingOrWrong();
    }

    private static String digest(String token) {
        return Sha256.hex(token.getBytes(UTF_8));
    }
}
