package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.Field;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StrictReader;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes read-only tokens for one run. */
final class TokenRoute {
    private static final long DEFAULT_TTL_SECONDS = Duration.ofHours(1).toSeconds();
    private static final long MAX_TTL_SECONDS = Duration.ofDays(7).toSeconds();

    private final RunBoard board;
    private final SigningKey key;

    record Wish(@Nullable Long ttlSeconds, List<Scope> scopes) {}

    record Issued(String token, List<Scope> scopes, Instant expiresAt) {}

    TokenRoute(RunBoard board, SigningKey key) {
        this.board = board;
        this.key = key;
    }

    void mount(Router router) {
        router.post("/v1/runs/:id/tokens").handler(request -> {
            var _ = new Parameters(request);
            RunKey run = Access.run(request);
            RunRoutes.bytes(request)
                    .map(body -> StrictReader.JSON.read(body.length == 0 ? "{}".getBytes(UTF_8) : body, Wish.class))
                    .compose(wish -> board.find(run).compose(_ -> key.get()).map(secret -> issue(run, wish, secret)))
                    .onSuccess(issued -> {
                        request.response().putHeader("Cache-Control", "no-store");
                        RunRoutes.json(request, 200, issued);
                    })
                    .onFailure(request::fail);
        });
    }

    private static Issued issue(RunKey run, Wish wish, byte[] secret) {
        long ttl = requireNonNullElse(wish.ttlSeconds(), DEFAULT_TTL_SECONDS);
        if (ttl < 1 || ttl > MAX_TTL_SECONDS) {
            throw Field.invalid("ttlSeconds", "must be from 1 to " + MAX_TTL_SECONDS);
        }
        List<Scope> scopes = wish.scopes().isEmpty()
                ? List.of(Scope.EVENTS)
                : wish.scopes().stream().distinct().sorted().toList();
        Instant end = Instant.now().plusSeconds(ttl).truncatedTo(ChronoUnit.MILLIS);
        return new Issued(
                RunTokens.write(new Caller(run.tenant(), run.runId(), scopes, end.toEpochMilli()), secret),
                scopes,
                end);
    }
}
