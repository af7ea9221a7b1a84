package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whom a token speaks for.
 *
 * @param onlyRun the one run that a run token may read, within its scopes. Null for the tenant itself
 * @param expiresAt in milliseconds since the epoch
 */
record Caller(String tenant, @Nullable String onlyRun, List<Scope> scopes, long expiresAt) {
    static final long NEVER = Long.MAX_VALUE;

    static Caller ofTenant(String tenant, long expiresAt) {
        return new Caller(tenant, null, List.of(Scope.values()), expiresAt);
    }

    static Refusal expired() {
        return new Refusal(ErrorCode.UNAUTHORIZED, "The token has expired. Get a new one.");
    }

    boolean hasRunToken() {
        return onlyRun != null;
    }

    boolean hasSameRightsAs(Caller other) {
        return equals(new Caller(other.tenant, other.onlyRun, other.scopes, expiresAt));
    }

    void checkIsTenant() {
        if (hasRunToken()) {
            throw beyondRunToken();
        }
    }

    void checkMayRead(String runId, Scope scope) {
        if (hasRunToken() && !(runId.equals(onlyRun) && scopes.contains(scope))) {
            throw beyondRunToken();
        }
    }

    /** Calls the action when the token expires. Returns how to call that off. */
    Runnable onExpiry(Vertx vertx, Runnable action) {
        if (expiresAt == NEVER) {
            return () -> {};
        }
        long timer = vertx.setTimer(Math.max(1, expiresAt - System.currentTimeMillis()), _ -> action.run());
        return () -> vertx.cancelTimer(timer);
    }

    private Refusal beyondRunToken() {
        return new Refusal(
                ErrorCode.FORBIDDEN,
                "This token only reads run %s, with the scopes %s. Use one with more scopes, or the tenant's token."
                        .formatted(onlyRun, scopes.stream().map(Scope::wireName).collect(Collectors.joining(", "))));
    }
}
