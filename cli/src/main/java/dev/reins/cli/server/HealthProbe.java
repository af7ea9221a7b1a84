package dev.reins.cli.server;

import static java.util.Objects.requireNonNull;

import dev.reins.gateway.Monitor;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Tells a supervisor whether the process can do its roles' work, and its metrics. Each request checks afresh. */
final class HealthProbe implements Monitor {
    private static final Duration PATIENCE = Duration.ofSeconds(4);
    private static final int IDLE_SECONDS = 75;

    private final Vertx vertx;
    private final Map<Role, Supplier<Future<?>>> checks = new ConcurrentSkipListMap<>();

    HealthProbe(Vertx vertx) {
        this.vertx = vertx;
    }

    /** @param check fails with the reason */
    void watch(Role role, Supplier<Future<?>> check) {
        checks.put(role, check);
    }

    /** @param problem may block */
    void watchBlocking(Role role, Callable<Optional<String>> problem) {
        watch(
                role,
                () -> blocking(problem)
                        .compose(found -> found.isPresent()
                                ? Future.<Boolean>failedFuture(found.get())
                                : Future.succeededFuture(true)));
    }

    /** Not on Vert.x's workers, which a launcher's heartbeats need. */
    private static <T> Future<T> blocking(Callable<T> task) {
        Promise<T> outcome = Promise.promise();
        Thread.startVirtualThread(() -> {
            try {
                outcome.complete(task.call());
            } catch (Exception e) {
                outcome.fail(e);
            }
        });
        return outcome.future();
    }

    Future<HttpServer> listen(String host, int port) {
        return vertx.createHttpServer(new HttpServerOptions().setIdleTimeout(IDLE_SECONDS))
                .requestHandler(this::answer)
                .listen(port, host);
    }

    private void answer(HttpServerRequest request) {
        var response = request.response().putHeader("Content-Type", "text/plain; charset=utf-8");
        switch (String.valueOf(request.path())) {
            case "/readyz" ->
                complaints()
                        .onSuccess(complaints -> response.setStatusCode(complaints.isEmpty() ? 200 : 503)
                                .end(complaints.isEmpty() ? "ready\n" : complaints));
            case "/metrics" ->
                metrics()
                        .onSuccess(text ->
                                response.putHeader("Content-Type", METRICS_TYPE).end(text))
                        .onFailure(failure -> response.setStatusCode(500).end(failure + "\n"));
            default -> response.setStatusCode(404).end("Ask for /readyz or /metrics.\n");
        }
    }

    @Override
    public Future<String> complaints() {
        return Future.all(checks.keySet().stream().map(this::complaint).toList())
                .map(all -> String.join("", all.<String>list()));
    }

    @Override
    public Future<Buffer> metrics() {
        return blocking(() -> Buffer.buffer(Exposition.scrape()));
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
