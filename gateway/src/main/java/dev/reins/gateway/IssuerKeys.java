package dev.reins.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.auth.JWTOptions;
import io.vertx.ext.auth.jwt.JWTAuth;
import io.vertx.ext.auth.jwt.JWTAuthOptions;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An OIDC issuer's public keys, each as a verifier of signature, issuer and audience. Used on the event loop. */
final class IssuerKeys {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration MAX_AGE = Duration.ofMinutes(10);
    private static final int MAX_DOCUMENT_BYTES = 1 << 20;
    private static final int CLOCK_LEEWAY_SECONDS = 60;
    private static final Set<String> PUBLIC_KEY_TYPES = Set.of("RSA", "EC", "OKP");
    private static final Set<String> PUBLIC_KEY_FIELDS = Set.of("kty", "kid", "alg", "n", "e", "crv", "x", "y");

    private final GatewaySettings.Oidc oidc;
    private final Context context;

    /** Anyone can send a JWT with a key id of their own making. */
    private final TokenBucket fetches = new TokenBucket(0.1, 3, System::nanoTime);

    private Map<String, JWTAuth> byId = Map.of();
    private Instant fetchedAt = Instant.EPOCH;
    private Future<?> fetch = Future.succeededFuture();
    private boolean issuerIsDown;

    IssuerKeys(GatewaySettings.Oidc oidc, Context context) {
        this.oidc = oidc;
        this.context = context;
    }

    /** @param keyId empty for a JWT that names none, which will do if the issuer has one key */
    Future<JWTAuth> verifier(String keyId) {
        Optional<JWTAuth> known = cached(keyId);
        boolean fresh = fetchedAt.plus(MAX_AGE).isAfter(Instant.now());
        if ((known.isEmpty() || !fresh) && fetch.isComplete() && fetches.tryTake()) {
            refresh();
        }
        if (known.isPresent() && (fresh || issuerIsDown)) {
            return Future.succeededFuture(known.get());
        }
        return fetch.transform(_ -> Future.succeededFuture(cached(keyId).orElseThrow(this::noSuchKey)));
    }

    private Optional<JWTAuth> cached(String keyId) {
        return keyId.isEmpty() && byId.size() == 1
                ? byId.values().stream().findFirst()
                : Optional.ofNullable(byId.get(keyId));
    }

    private Refusal noSuchKey() {
        return issuerIsDown
                ? new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "The keys of the JWT's issuer cannot be fetched. Try again shortly; the gateway's log says why.")
                : new Refusal(ErrorCode.UNAUTHORIZED, "The JWT's key is not one of the issuer's. Get a new JWT.");
    }

    private void refresh() {
        fetch = Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(this::download, Thread::startVirtualThread), context)
                .andThen(outcome -> {
                    issuerIsDown = outcome.failed();
                    if (issuerIsDown) {
                        LOG.warn(
                                "The keys of {} cannot be fetched: {}",
                                oidc.issuer(),
                                outcome.cause().getMessage());
                    } else {
                        byId = outcome.result();
                        fetchedAt = Instant.now();
                    }
                });
    }

    private Map<String, JWTAuth> download() {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        try {
            JsonNode about = get(http, oidc.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration");
            String keysUrl = about.path("jwks_uri").asText();
            if (!about.path("issuer").asText().equals(oidc.issuer())) {
                throw new IOException(
                        "it calls itself %s, which gateway.oidc.issuer must match".formatted(about.get("issuer")));
            } else if (!GatewaySettings.Oidc.isSafeForKeys(keysUrl)) {
                throw new IOException("its jwks_uri is not an https URL");
            }
            Map<String, JWTAuth> found = new HashMap<>();
            get(http, keysUrl).path("keys").forEach(key -> add(key, found));
            return found;
        } catch (IOException | InterruptedException | ExecutionException | TimeoutException e) {
            throw new CompletionException(e);
        } finally {
            http.shutdownNow();
        }
    }

    /** A verifier has exactly one public key. With none it would take unsigned JWTs, and with a secret one forged ones. */
    private void add(JsonNode key, Map<String, JWTAuth> found) {
        if (!PUBLIC_KEY_TYPES.contains(key.path("kty").asText())
                || !key.path("use").asText("sig").equals("sig")) {
            return;
        }
        var checks = new JWTOptions()
                .setIssuer(oidc.issuer())
                .addAudience(oidc.audience())
                .setLeeway(CLOCK_LEEWAY_SECONDS);
        try {
            var jwk =
                    new JsonObject(((ObjectNode) key).retain(PUBLIC_KEY_FIELDS).toString());
            found.put(
                    key.path("kid").asText(),
                    JWTAuth.create(
                            context.owner(), new JWTAuthOptions().addJwk(jwk).setJWTOptions(checks)));
        } catch (RuntimeException e) {
            LOG.warn("Skipping key {} of {}: {}", key.get("kid"), oidc.issuer(), e.toString());
        }
    }

    private static JsonNode get(HttpClient http, String url)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        HttpResponse<byte[]> response = http.sendAsync(
                        HttpRequest.newBuilder(URI.create(url)).build(),
                        BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_DOCUMENT_BYTES))
                .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        if (response.statusCode() != 200) {
            throw new IOException("%s answered with HTTP %d".formatted(url, response.statusCode()));
        }
        return Json.MAPPER.readTree(response.body());
    }
}
