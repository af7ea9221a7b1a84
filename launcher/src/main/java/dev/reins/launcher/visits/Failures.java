package dev.reins.launcher.visits;

import dev.reins.launcher.artifacts.SecretGuard;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.remote.Box;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words for a viewer whose visit has failed. */
final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    static Refusal explain(Throwable failure, Masker masker) {
        String said = masker.mask(String.valueOf(failure.getMessage()));
        return switch (failure) {
            case Refusal refusal -> refusal;
            case SecretGuard.Found _ ->
                new Refusal(ErrorCode.FORBIDDEN, "The file holds one of the run's secrets, so it is not given out.");
            case Download.Unreadable _ -> new Refusal(ErrorCode.NOT_FOUND, said);
            case Box.Gone _ -> new Refusal(ErrorCode.NO_SANDBOX, "The run's sandbox is gone: %s.".formatted(said));
            case SandboxRefusal refusal ->
                new Refusal(
                        refusal.kind() == SandboxRefusal.Kind.UNAVAILABLE
                                ? ErrorCode.UNAVAILABLE
                                : ErrorCode.UNSUPPORTED,
                        said);
            case IOException _, KafkaException _ ->
                new Refusal(ErrorCode.UNAVAILABLE, "The sandbox could not be reached, so try again. " + said);
            default -> {
                LOG.error("A visit failed in the launcher", failure);
                yield new Refusal(ErrorCode.INTERNAL, "The launcher could not answer. Its log says why.");
            }
        };
    }

    static void send(HttpServerRequest request, Refusal refusal) {
        int status = switch (refusal.code()) {
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case NO_SANDBOX -> 410;
            case RATE_LIMITED -> 429;
            default -> 502;
        };
        HttpServerResponse response = request.response();
        if (response.headWritten()) {
            // So that the viewer sees an answer that was cut.
            request.connection().close();
        } else if (!response.closed()) {
            response.headers().clear();
            response.setStatusCode(status)
                    .putHeader("Content-Type", "text/plain; charset=utf-8")
                    .putHeader("X-Content-Type-Options", "nosniff")
                    .putHeader("Cache-Control", "no-store")
                    .end(refusal.getMessage() + "\n");
            request.resume();
        }
    }
}
