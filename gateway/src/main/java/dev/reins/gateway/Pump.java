package dev.reins.gateway;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a blocking stream as a response, on a thread of its own. It reads a piece only when the last has been sent. */
final class Pump {
    private static final Logger LOG = LoggerFactory.getLogger(Pump.class);
    private static final int PIECE_BYTES = 128 * 1024;
    private static final Duration STALL_PATIENCE = Duration.ofMinutes(3);

    private final RoutingContext request;
    private final int status;
    private final Map<String, String> headers;
    private final AtomicBoolean moved = new AtomicBoolean();

    /** The status and the headers are set only once the stream is open, so that a failure can still be a problem document. */
    Pump(RoutingContext request, int status, Map<String, String> headers) {
        this.request = request;
        this.status = status;
        this.headers = headers;
    }

    void start(Supplier<InputStream> source, long length) {
        Thread thread = Thread.startVirtualThread(() -> run(source, length));
        long timer = request.vertx().setPeriodic(STALL_PATIENCE.toMillis(), id -> {
            if (!moved.getAndSet(false)) {
                request.vertx().cancelTimer(id);
                thread.interrupt();
            }
        });
        request.addEndHandler(sent -> {
            request.vertx().cancelTimer(timer);
            if (sent.failed()) {
                thread.interrupt();
            }
        });
    }

    private void run(Supplier<InputStream> source, long length) {
        HttpServerResponse response = request.response();
        try (InputStream content = source.get()) {
            response.setStatusCode(status).headers().addAll(headers);
            byte[] piece = new byte[PIECE_BYTES];
            for (long left = length; left > 0; moved.set(true)) {
                int count = content.readNBytes(piece, 0, (int) Math.min(left, piece.length));
                if (count == 0) {
                    throw new EOFException("The store's copy is %d bytes short".formatted(left));
                }
                response.write(Buffer.buffer(count).appendBytes(piece, 0, count))
                        .toCompletionStage()
                        .toCompletableFuture()
                        .get();
                left -= count;
            }
            response.end();
        } catch (IOException | InterruptedException | ExecutionException e) {
            if (e instanceof IOException && !response.closed()) {
                LOG.warn("An artifact was cut off: {}", e.toString());
            }
            // Short of its Content-Length, so that no client takes it for whole.
            request.request().connection().close();
        } catch (RuntimeException e) {
            request.fail(e);
        }
    }
}
