package dev.reins.gateway;

import dev.reins.journal.Batch;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import io.netty.buffer.Unpooled;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** A streamed HTTP response. */
final class HttpOutlet implements Outlet {
    static final String SSE = "text/event-stream";

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(20);

    private final RoutingContext request;
    private final HttpServerResponse response;
    private final Function<Batch, byte[]> encoding;

    HttpOutlet(RoutingContext request, String contentType, Function<Batch, byte[]> encoding) {
        this.request = request;
        this.encoding = encoding;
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
    public byte[] encode(Batch batch) {
        return encoding.apply(batch);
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
    public void end(Run run) {
        response.end();
    }

    /** With no last chunk, so that no client takes what it got for the whole. */
    @Override
    public void fail(Refusal why) {
        request.request().connection().close();
    }
}
