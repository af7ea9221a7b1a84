package dev.reins.cli.server;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Tells a supervisor on this host whether the process can do its roles' work. Each request checks afresh. */
final class HealthProbe {
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    private final Vertx vertx;
    private final Map<Role, Supplier<Future<?>>> checks = new EnumMap<>(Role.class);

    HealthProbe(Vertx vertx) {
        this.vertx = vertx;
    }

    /** @param check fails with the reason */
    void watch(Role role, Supplier<Future<?>> check) {
        checks.put(role, check);
    }

    /** @param problem may block */
    void watchBlocking(Role role, Callable<Optional<String>> problem) {
        watch(role, () -> {
            Promise<Boolean> outcome = Promise.promise();
            // Not on Vert.x's workers, which a launcher's heartbeats need.
            Thread.startVirtualThread(() -> {
                try {
                    problem.call().ifPresentOrElse(outcome::fail, () -> outcome.complete(true));
                } catch (Exception e) {
                    outcome.fail(e);
                }
            });
            return outcome.future();
        });
    }

    Future<HttpServer> listen(int port) {
        return vertx.createHttpServer().requestHandler(this::answer).listen(port, Ports.LOOPBACK);
    }

    private void answer(HttpServerRequest request) {
        var response = request.response().putHeader("Content-Type", "text/plain; charset=utf-8");
        if (!"/readyz".equals(request.path())) {
            response.setStatusCode(404).end("Ask for /readyz.\n");
            return;
        }
        Future.all(checks.keySet().stream().map(this::complaint).toList()).onSuccess(all -> {
            String complaints = String.join("", all.<String>list());
            response.setStatusCode(complaints.isEmpty() ? 200 : 503).end(complaints.isEmpty() ? "ready\n" : complaints);
        });
    }

    private Future<String> complaint(Role role) {
        return requireNonNull(checks.get(role))
                .get()
                .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .map("")
                .otherwise(failure -> "%s: %s\n"
                        .formatted(
                                role,
                                failure instanceof TimeoutException
                                        ? "No answer in %d s.".formatted(PATIENCE.toSeconds())
                                        : failure.getMessage()));
    }
}
