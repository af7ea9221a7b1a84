package dev.reins.gateway;

import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;

/** A streamed HTTP response. */
final class HttpOutlet implements Outlet {
    static final String SSE = "text/event-stream";
    static final String LAST_EVENT_ID = "Last-Event-ID";

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(20);

    private final RoutingContext request;
    private final HttpServerResponse response;

    HttpOutlet(RoutingContext request, String contentType) {
        this.request = request;

        response = request.response()
                .setChunked(true)
                .putHeader("Content-Type", contentType)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cache-Control", "no-store")
                .putHeader("X-Accel-Buffering", "no");
        response.writeHead();
        if (contentType.equals(SSE)) {
            long timer = request.vertx().setPeriodic(KEEP_ALIVE.toMillis(), _ -> keepAlive());
            request.addEndHandler(_ -> request.vertx().cancelTimer(timer));
        }
    }

    /** A comment, so that proxies do not take a quiet run for a dead connection. */
    private void keepAlive() {
        if (!response.ended() && !response.writeQueueFull()) {
            response.write(":\n\n");
        }
    }

    @Override
    public boolean isFull(Runnable resume) {
        boolean full = response.writeQueueFull();
        if (full) {
            response.drainHandler(_ -> resume.run());
        }
        return full;
    }

    @Override
    public void write(List<byte[]> batches) {
        response.write(BufferInternal.buffer(Unpooled.wrappedBuffer(batches.toArray(byte[][]::new))));
    }

    @Override
    public void writeEvents(List<EventFeed.Encoded> events, long seq) {
        Buffer text = Buffer.buffer();
        for (EventFeed.Encoded event : events) {
            text.appendString("id: " + event.id() + "\ndata: ")
                    .appendBytes(event.json())
                    .appendString("\n\n");
        }
        response.write(text);
    }

    @Override
    public void end(Run run) {
        response.end();
    }

    /** With no last chunk, so that no client takes what it got for the whole. */
    @Override
    public void fail(Refusal why) {
        request.request().connection().close();
    }
}
