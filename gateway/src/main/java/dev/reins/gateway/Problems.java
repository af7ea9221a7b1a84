package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns failures into what clients are told: over HTTP, RFC 9457 problem documents. */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

    private Problems() {}

    static void mount(Router router) {
        router.route().failureHandler(Problems::onFailure);
        for (int status : List.of(400, 404, 405)) {
            router.errorHandler(status, request -> send(request, ofStatus(status), null));
        }
    }

    static Refusal explain(Throwable failure) {
        return switch (failure) {
            case Refusal refusal -> refusal;
            case CompletionException wrapper
            when wrapper.getCause() != null -> explain(requireNonNull(wrapper.getCause()));
            case Undecided undecided -> new Refusal(ErrorCode.UNAVAILABLE, requireNonNull(undecided.getMessage()));
            case KafkaException _, TimeoutException _ ->
                new Refusal(ErrorCode.UNAVAILABLE, "Kafka did not answer in time. Try again shortly.");
            default -> {
                LOG.error("A request failed", failure);
                yield new Refusal(ErrorCode.INTERNAL, "The gateway failed. Its log says why.");
            }
        };
    }

    private static void onFailure(RoutingContext request) {
        Throwable failure = request.failure();
        if (request.response().closed()) {
            return;
        }
        Refusal refusal =
                failure == null || request.statusCode() < 500 ? ofStatus(request.statusCode()) : explain(failure);
        send(request, refusal, failure instanceof Undecided undecided ? undecided.runId() : null);
    }

    private static Refusal ofStatus(int status) {
        return switch (status) {
            case 404 ->
                new Refusal(ErrorCode.NOT_FOUND, "There is no such path. The API is under /v1/runs and /v1/ws.");
            case 405 -> new Refusal(ErrorCode.METHOD_NOT_ALLOWED, "This path does not take that method.");
            default ->
                new Refusal(
                        ErrorCode.INVALID_REQUEST,
                        "The HTTP request is malformed. Check the escapes in its path and query.");
        };
    }

    private static void send(RoutingContext request, Refusal refusal, @Nullable String runId) {
        HttpServerResponse response = request.response();
        int status = statusOf(refusal.code());
        ObjectNode problem = Json.object()
                .put("title", HttpResponseStatus.valueOf(status).reasonPhrase())
                .put("status", status)
                .put("code", refusal.code().wireName())
                .put("detail", refusal.getMessage());
        if (runId != null) {
            problem.put("runId", runId);
        }
        if (status == 401) {
            response.putHeader("WWW-Authenticate", "Bearer");
        } else if (status == 429) {
            // No rate is below one a second.
            response.putHeader("Retry-After", "1");
        }
        response.setStatusCode(status)
                .putHeader("Content-Type", "application/problem+json")
                .end(Buffer.buffer(Json.bytes(problem)));
    }

    private static int statusOf(ErrorCode code) {
        return switch (code) {
            case INVALID_REQUEST, UNSUPPORTED -> 400;
            case UNAUTHORIZED -> 401;
            case FORBIDDEN -> 403;
            case RATE_LIMITED -> 429;
            case NOT_FOUND -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case CONFLICT, RUN_ERASED, RUN_NOT_FINISHED, PATCH_NOT_SAVED, NO_SANDBOX -> 409;
            case TOO_LARGE -> 413;
            case POSITION_PAST_END -> 416;
            case QUEUE_FULL, UNAVAILABLE -> 503;
            default -> 500;
        };
    }
}
