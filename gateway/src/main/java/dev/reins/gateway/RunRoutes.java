package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.StrictReader;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Submitting, listing, showing, cancelling and erasing runs. */
final class RunRoutes {
    private static final Duration BODY_PATIENCE = Duration.ofSeconds(30);

    private final RunBoard board;
    private final CommandDesk desk;

    record Decision(@Nullable Boolean allow) {}

    RunRoutes(RunBoard board, CommandDesk desk) {
        this.board = board;
        this.desk = desk;
    }

    void mount(Router router) {
        router.post("/v1/runs").handler(this::submit);
        router.get("/v1/runs").handler(request -> json(request, 200, board.list(query(request))));
        router.get("/v1/counts").handler(request -> {
            var _ = new Parameters(request);
            json(request, 200, board.counts(Access.tenant(request)));
        });
        router.get("/v1/runs/:id").handler(request -> answer(request, 200, board.find(Access.run(request))));
        router.post("/v1/runs/:id/cancel").handler(request -> answer(request, 202, desk.cancel(Access.run(request))));
        router.post("/v1/runs/:id/approvals/:approvalId").handler(this::approve);
        router.delete("/v1/runs/:id")
                .handler(request -> desk.erase(Access.run(request))
                        .onSuccess(_ -> request.response().setStatusCode(204).end())
                        .onFailure(request::fail));
    }

    private void submit(RoutingContext request) {
        body(request, RunRequest.class)
                .compose(run -> desk.submit(Access.tenant(request), run))
                .onSuccess(submitted -> {
                    request.response()
                            .putHeader(
                                    "Location",
                                    "/v1/runs/" + submitted.state().run().runId());
                    json(
                            request,
                            submitted.isNew() ? 202 : 200,
                            submitted.state().run());
                })
                .onFailure(request::fail);
    }

    private void approve(RoutingContext request) {
        RunKey run = Access.run(request);
        String approvalId = Field.identifier("approvalId", requireNonNull(request.pathParam("approvalId")));
        answer(
                request,
                202,
                body(request, Decision.class)
                        .compose(decision -> desk.answer(run, approvalId, Field.present("allow", decision.allow()))));
    }

    /** JSON whatever its content type says, as curl's default is a form's. */
    static <T> Future<T> body(RoutingContext request, Class<T> type) {
        return bytes(request).map(body -> StrictReader.JSON.read(body, type));
    }

    static Future<byte[]> bytes(RoutingContext request) {
        Promise<Buffer> whole = Promise.promise();
        Buffer body = Buffer.buffer();
        long timer = request.vertx()
                .setTimer(
                        BODY_PATIENCE.toMillis(),
                        _ -> request.request().connection().close());
        request.request()
                .handler(piece -> {
                    if (body.length() + piece.length() > RequestValidator.MAX_REQUEST_BYTES) {
                        whole.tryFail(RequestValidator.tooLarge());
                    } else {
                        body.appendBuffer(piece);
                    }
                })
                .exceptionHandler(whole::tryFail)
                .endHandler(_ -> {
                    request.vertx().cancelTimer(timer);
                    whole.tryComplete(body);
                })
                .resume();
        return whole.future().map(Buffer::getBytes);
    }

    private static RunQuery query(RoutingContext request) {
        var parameters = new Parameters(request, "status", "label", "threadId", "limit", "cursor");
        Set<RunStatus> statuses = parameters.all("status").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .map(RunRoutes::status)
                .collect(Collectors.toSet());
        Map<String, String> labels = new HashMap<>();
        for (String label : parameters.all("label")) {
            String[] pair = label.split("=", 2);
            if (pair.length < 2 || labels.put(pair[0], pair[1]) != null) {
                throw Field.invalid("label", "must be key=value, once for each key");
            }
        }
        long limit = parameters.number("limit", RunQuery.DEFAULT_LIMIT);
        if (limit < 1 || limit > RunQuery.MAX_LIMIT) {
            throw Field.invalid("limit", "must be from 1 to " + RunQuery.MAX_LIMIT);
        }
        return new RunQuery(
                Access.tenant(request),
                statuses,
                labels,
                parameters.one("threadId").orElse(null),
                (int) limit,
                parameters.one("cursor").orElse(null));
    }

    private static RunStatus status(String name) {
        return Stream.of(RunStatus.values())
                .filter(status -> status.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Field.invalid(
                        "status",
                        "must be one of "
                                + Stream.of(RunStatus.values())
                                        .map(RunStatus::wireName)
                                        .collect(Collectors.joining(", "))));
    }

    private static void answer(RoutingContext request, int status, Future<StoredRun> state) {
        state.onSuccess(found -> json(request, status, found.run())).onFailure(request::fail);
    }

    static void json(RoutingContext request, int status, Object body) {
        request.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "application/json")
                .end(Buffer.buffer(Json.bytes(body)));
    }
}
