package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import io.vertx.core.Future;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Readiness and metrics. Lives on the event loop. */
final class MonitorRoutes {
    /** Anyone may ask for readiness, and a check costs calls to Kafka and to the providers. */
    private static final Duration VERDICT_LIFE = Duration.ofSeconds(1);

    private final Monitor monitor;
    private @Nullable Future<String> verdict;

    MonitorRoutes(Monitor monitor) {
        this.monitor = monitor;
    }

    void mount(Router router, Access access) {
        router.get("/readyz").handler(this::readiness);
        router.get("/metrics")
                .handler(access::identify)
                .handler(access::require)
                .handler(this::metrics);
    }

    private void readiness(RoutingContext request) {
        if (verdict == null) {
            verdict = onEventLoop(request, monitor.complaints())
                    .onComplete(_ -> request.vertx().setTimer(VERDICT_LIFE.toMillis(), _ -> verdict = null));
        }
        verdict.onFailure(request::fail).onSuccess(complaints -> {
            if (complaints.isEmpty()) {
                request.end("ready\n");
            } else {
                request.fail(new Refusal(ErrorCode.UNAVAILABLE, complaints.strip()));
            }
        });
    }

    private void metrics(RoutingContext request) {
        if (!Access.tenant(request).equals(RunKey.DEFAULT_TENANT)) {
            throw new Refusal(
                    ErrorCode.FORBIDDEN,
                    "Metrics cover all tenants. Send the operator's token, from server.json in the data directory.");
        }
        onEventLoop(request, monitor.metrics())
                .onFailure(request::fail)
                .onSuccess(text -> request.response()
                        .putHeader("Content-Type", Monitor.METRICS_TYPE)
                        .end(text));
    }

    private static <T> Future<T> onEventLoop(RoutingContext request, Future<T> answer) {
        return Future.fromCompletionStage(
                answer.toCompletionStage(), request.vertx().getOrCreateContext());
    }
}
