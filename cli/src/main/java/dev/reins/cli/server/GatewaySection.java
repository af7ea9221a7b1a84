package dev.reins.cli.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.gateway.GatewaySettings;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.Field;
import dev.reins.schemas.RunKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configuration's {@code gateway}. */
public record GatewaySection(
        String host,
        @Nullable Tls tls,
        @Nullable Oidc oidc,
        List<String> allowedOrigins,
        @Nullable Integer failedAuthPerSecond,
        @Nullable Integer maxAnonymousSockets) {
    static final GatewaySection DEFAULT = new GatewaySection(Ports.LOOPBACK, null, null, List.of(), null, null);
    static final String TOKEN_VARIABLE = "REINS_GATEWAY_TOKEN";
    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}{16,512}");
    private static final String TOKEN_RULE =
            "16 to 512 visible ASCII characters, such as `openssl rand -hex 24` prints";

    public GatewaySection {
        host = requireNonNullElse(host, Ports.LOOPBACK);
    }

    /** The last two are for clients on this host: whom they trust, and the name that they use. */
    public record Tls(
            @Nullable String certificate,
            @Nullable String key,
            @Nullable String ca,
            @Nullable String hostname) {
        private void check() {
            Config.checkAbsolute("gateway.tls.certificate", Field.present("gateway.tls.certificate", certificate));
            Config.checkAbsolute("gateway.tls.key", Field.present("gateway.tls.key", key));
            if (ca != null) {
                Config.checkAbsolute("gateway.tls.ca", ca);
            }
            if (hostname != null) {
                Config.checkHostName("gateway.tls.hostname", hostname);
            }
        }
    }

    public record Oidc(
            @Nullable String issuer,
            @Nullable String audience,
            @Nullable String tenantClaim,
            @Nullable Boolean allowDefaultTenant) {
        private void check() {
            if (!GatewaySettings.Oidc.isSafeForKeys(Field.present("gateway.oidc.issuer", issuer))) {
                throw Field.invalid("gateway.oidc.issuer", "must be an https URL, or an http one on loopback");
            } else if (Field.present("gateway.oidc.audience", audience).isBlank()) {
                throw Field.invalid("gateway.oidc.audience", "must not be empty");
            }
        }

        private GatewaySettings.Oidc settings(Set<String> listed) {
            Set<String> tenants = new HashSet<>(listed);
            if (requireNonNullElse(allowDefaultTenant, false)) {
                tenants.add(RunKey.DEFAULT_TENANT);
            } else {
                tenants.remove(RunKey.DEFAULT_TENANT);
            }
            return new GatewaySettings.Oidc(
                    requireNonNull(issuer),
                    requireNonNull(audience),
                    requireNonNullElse(tenantClaim, "tenant"),
                    tenants);
        }
    }

    /** The default tenant's token. */
    static String token(Map<String, String> environment, String generated) {
        String supplied = environment.getOrDefault(TOKEN_VARIABLE, "").strip();
        if (!supplied.isEmpty() && !TOKEN.matcher(supplied).matches()) {
            throw Field.invalid(TOKEN_VARIABLE, "must be %s. Unset it to have one generated".formatted(TOKEN_RULE));
        }
        return supplied.isEmpty() ? generated : supplied;
    }

    GatewaySettings settings(int port, String defaultToken, Map<String, Config.Tenant> tenants, Vault vault) {
        GatewaySettings.Limits usual = GatewaySettings.Limits.DEFAULT;
        return new GatewaySettings(
                host,
                port,
                tokens(defaultToken, tenants, vault),
                oidc == null ? null : oidc.settings(tenants.keySet()),
                tls == null
                        ? null
                        : new GatewaySettings.Tls(requireNonNull(tls.certificate()), requireNonNull(tls.key())),
                allowedOrigins.stream().map(GatewaySection::asBrowsersSendIt).collect(Collectors.toSet()),
                new GatewaySettings.Limits(
                        tenants.entrySet().stream()
                                .collect(Collectors.toMap(Map.Entry::getKey, tenant -> limits(tenant.getValue()))),
                        requireNonNullElse(failedAuthPerSecond, usual.failedAuthPerSecond()),
                        requireNonNullElse(maxAnonymousSockets, usual.maxAnonymousSockets())));
    }

    /** Where clients on this host find it. */
    String url(int port) {
        String name = Ports.own("gateway.host", host).isAnyLocalAddress() ? Ports.LOOPBACK : host;
        return tls == null
                ? "http://" + Ports.authority(name, port)
                : "https://" + Ports.authority(requireNonNullElse(tls.hostname(), name), port);
    }

    @Nullable
    String caFile() {
        return tls == null ? null : tls.ca();
    }

    @Nullable
    String keyFile() {
        return tls == null ? null : tls.key();
    }

    private static Map<String, String> tokens(String defaultToken, Map<String, Config.Tenant> tenants, Vault vault) {
        Map<String, String> owners = new HashMap<>(Map.of(defaultToken, RunKey.DEFAULT_TENANT));
        tenants.forEach((name, tenant) -> {
            if (tenant.tokenSecret() == null) {
                return;
            }
            String field = "tenants.%s.tokenSecret".formatted(name);
            String token = vault.forOperator(tenant.tokenSecret()).strip();
            String other = owners.put(token, name);
            if (!TOKEN.matcher(token).matches()) {
                throw Field.invalid(field, "must name a secret of " + TOKEN_RULE);
            } else if (other != null && !other.equals(name)) {
                throw Field.invalid(field, "holds the token of tenant %s. Give each tenant its own".formatted(other));
            }
        });
        return owners;
    }

    private static GatewaySettings.TenantLimits limits(Config.Tenant tenant) {
        GatewaySettings.TenantLimits usual = GatewaySettings.TenantLimits.DEFAULT;
        return new GatewaySettings.TenantLimits(
                requireNonNullElse(tenant.requestsPerSecond(), usual.requestsPerSecond()),
                requireNonNullElse(tenant.maxSockets(), usual.maxSockets()),
                requireNonNullElse(tenant.maxAttachments(), usual.maxAttachments()));
    }

    private static String asBrowsersSendIt(String origin) {
        return origin.toLowerCase(Locale.ROOT)
                .replaceFirst("/$", "")
                .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
    }

    void check(Map<String, Config.Tenant> tenants, Set<String> secrets) {
        Optional.ofNullable(tls).ifPresent(Tls::check);
        Optional.ofNullable(oidc).ifPresent(Oidc::check);
        Field.positive("gateway.failedAuthPerSecond", failedAuthPerSecond);
        Field.positive("gateway.maxAnonymousSockets", maxAnonymousSockets);
        for (String origin : allowedOrigins) {
            if (!asBrowsersSendIt(origin).matches("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:]+])(:\\d{1,5})?")) {
                throw Field.invalid(
                        "gateway.allowedOrigins",
                        "must list origins such as https://app.example.com, with no path or wildcard, not " + origin);
            }
        }
        tenants.forEach((name, tenant) -> {
            String field = "tenants." + name;
            Field.positive(field + ".requestsPerSecond", tenant.requestsPerSecond());
            Field.positive(field + ".maxSockets", tenant.maxSockets());
            Field.positive(field + ".maxAttachments", tenant.maxAttachments());
            if (tenant.tokenSecret() != null && !secrets.contains(tenant.tokenSecret())) {
                // The value is not quoted, since it may be the token itself.
                throw Field.invalid(field + ".tokenSecret", "must be the name of an entry under `secrets`");
            }
        });
    }
}
