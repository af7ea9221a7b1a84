package dev.reins.gateway;

import dev.reins.journal.RequestFinder;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StoredRun;
import io.vertx.core.Future;
import io.vertx.ext.web.Router;
import java.util.concurrent.CompletableFuture;

/** What was asked of a run, so that a client can show it, repeat it or follow it up. */
final class RequestRoute {
    private final RunBoard board;
    private final RequestFinder finder;

    RequestRoute(RunBoard board, RequestFinder finder) {
        this.board = board;
        this.finder = finder;
    }

    void mount(Router router) {
        router.get("/v1/runs/:id/request").handler(request -> {
            var _ = new Parameters(request);
            board.find(Access.run(request))
                    .compose(state -> Future.fromCompletionStage(
                            CompletableFuture.supplyAsync(() -> find(state), Thread::startVirtualThread),
                            request.vertx().getOrCreateContext()))
                    .onSuccess(found -> RunRoutes.json(request, 200, found))
                    .onFailure(request::fail);
        });
    }

    private RunRequest find(StoredRun state) {
        return finder.find(state)
                .orElseThrow(() -> new Refusal(
                        ErrorCode.NOT_FOUND,
                        "The request of run %s can no longer be found. It lasts as long as the commands topic keeps it."
                                .formatted(state.run().runId())));
    }
}
