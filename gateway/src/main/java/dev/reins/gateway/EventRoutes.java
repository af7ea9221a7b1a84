package dev.reins.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventId;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import io.vertx.core.Future;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.Function;

/** A run's AG-UI events over HTTP, and the endpoint for stock AG-UI clients. */
final class EventRoutes {
    static final String AG_UI = "/v1/ag-ui";

    private final CommandDesk desk;
    private final Viewers viewers;

    EventRoutes(CommandDesk desk, Viewers viewers) {
        this.desk = desk;
        this.viewers = viewers;
    }

    void mount(Router router) {
        router.get("/v1/runs/:id/events").handler(request -> {
            var parameters = new Parameters(request, "after", "follow");
            EventId after = lastEventId(request)
                    .or(() -> parameters.one("after").map(place -> EventId.parse("after", place)))
                    .orElse(EventId.afterEntry(0));
            stream(request, Access.run(request), after, parameters.flag("follow", true), Event.Names::of)
                    .onFailure(request::fail);
        });
        router.post(AG_UI)
                .handler(request -> RunRoutes.body(request, JsonNode.class)
                        .map(AgUiInput::read)
                        .compose(input -> submit(request, input))
                        .onFailure(request::fail));
    }

    private Future<?> submit(RoutingContext request, AgUiInput input) {
        EventId after = lastEventId(request).orElse(EventId.afterEntry(0));
        return desk.submit(Access.tenant(request), input.request())
                .compose(submitted -> stream(request, submitted.state().key(), after, true, _ -> input.names()));
    }

    private Future<?> stream(
            RoutingContext request, RunKey key, EventId after, boolean follow, Function<Run, Event.Names> names) {
        return viewers.locate(key, EventFeed.seqOf(after), follow).onSuccess(range -> {
            Run run = range.state().run();
            if (EventFeed.isAtEnd(run, after)) {
                // The one answer after which an EventSource does not reconnect.
                request.response().setStatusCode(204).end();
            } else {
                viewers.serve(request, HttpOutlet.SSE, range, new EventFeed(run, names.apply(run), after));
            }
        });
    }

    private static Optional<EventId> lastEventId(RoutingContext request) {
        return Optional.ofNullable(request.request().getHeader(HttpOutlet.LAST_EVENT_ID))
                .filter(id -> !id.isEmpty())
                .map(id -> EventId.parse(HttpOutlet.LAST_EVENT_ID, id));
    }
}
