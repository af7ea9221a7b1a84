package dev.reins.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.Field;
import dev.reins.schemas.Run;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;

/** A run's journal and its stdout, over HTTP. */
final class StreamRoutes {

    private final Viewers viewers;

    StreamRoutes(Viewers viewers) {
        this.viewers = viewers;
    }

    void mount(Router router) {
        router.get("/v1/runs/:id/journal").handler(request -> {
            boolean sse = requireNonNullElse(request.request().getHeader("Accept"), "")
                    .contains(HttpOutlet.SSE);
            stream(request, sse ? EntryFormat.SSE : EntryFormat.NDJSON, sse ? HttpOutlet.SSE : "application/x-ndjson");
        });
        router.get("/v1/runs/:id/stdout")
                .handler(request -> stream(request, EntryFormat.STDOUT, "application/octet-stream"));
    }

    private void stream(RoutingContext request, EntryFormat format, String contentType) {
        var parameters = new Parameters(request, "after", "follow", "until");
        String resumeAt = request.request().getHeader(HttpOutlet.LAST_EVENT_ID);
        long after = resumeAt != null
                ? Parameters.wholeNumber(HttpOutlet.LAST_EVENT_ID, resumeAt)
                : parameters.number("after", 0);
        long until = parameters.number("until", Long.MAX_VALUE);
        if (until < after) {
            throw Field.invalid("until", "must not be less than `after`");
        }
        viewers.locate(Access.run(request), after, parameters.flag("follow", format == EntryFormat.SSE))
                .onFailure(request::fail)
                .onSuccess(range -> {
                    Run run = range.state().run();
                    if (resumeAt != null && (after == until || (run.status().isFinal() && after == run.lastSeq()))) {
                        // The one answer after which an EventSource does not reconnect.
                        request.response().setStatusCode(204).end();
                    } else {
                        viewers.serve(request, contentType, range, new EntryFeed(format, after, until));
                    }
                });
    }
}
