package dev.reins.gateway;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * @param tokens the tenant that each fixed token names
 * @param allowedOrigins as browsers send them: in lower case, with no default port
 */
public record GatewaySettings(
        String host,
        int port,
        Map<String, String> tokens,
        @Nullable Oidc oidc,
        @Nullable Tls tls,
        Set<String> allowedOrigins,
        Limits limits) {

    /** @param tenants those that a JWT may name */
    public record Oidc(String issuer, String audience, String tenantClaim, Set<String> tenants) {
        /** Keys that travel in the clear could be swapped on the way. */
        public static boolean isSafeForKeys(String url) {
            return url.matches(
                    "(https://[\\w.:\\[\\]-]+|http://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?)(/[\\w.~%/:@?=&+-]*)?");
        }
    }

    /** The paths of PEM files. */
    public record Tls(String certificate, String key) {}

    /** @param tenants one that is not listed has the default */
    public record Limits(Map<String, TenantLimits> tenants, int failedAuthPerSecond, int maxAnonymousSockets) {
        public static final Limits DEFAULT = new Limits(Map.of(), 10, 5000);
    }

    public record TenantLimits(int requestsPerSecond, int maxSockets, int maxAttachments) {
        public static final TenantLimits DEFAULT = new TenantLimits(5000, 10_000, 20_000);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
