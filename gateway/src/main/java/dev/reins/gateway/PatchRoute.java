package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;

/** A finished run's patch: all of it, or an error. */
final class PatchRoute {
    private final Viewers viewers;

    PatchRoute(Viewers viewers) {
        this.viewers = viewers;
    }

    void mount(Router router) {
        router.get("/v1/runs/:id/patch").handler(this::send);
    }

    private void send(RoutingContext request) {
        var _ = new Parameters(request);
        viewers.locate(Access.run(request), 0, true)
                .map(PatchRoute::requirePatch)
                .onFailure(request::fail)
                .onSuccess(range -> viewers.serve(request, "text/x-diff", range, new EntryFeed(EntryFormat.PATCH, 0)));
    }

    private static Viewers.Range requirePatch(Viewers.Range range) {
        Run run = range.state().run();
        if (!run.status().isFinal()) {
            throw new Refusal(
                    ErrorCode.RUN_NOT_FINISHED,
                    "Run %s is %s, and its patch is saved as it ends. Wait for it, or cancel it."
                            .formatted(run.runId(), run.status().wireName()));
        } else if (run.changes() == null) {
            throw new Refusal(
                    ErrorCode.PATCH_NOT_SAVED,
                    "Run %s has no patch: its agent never started, or the patch could not be saved whole. See the run's error and warnings."
                            .formatted(run.runId()));
        }
        return range;
    }
}
