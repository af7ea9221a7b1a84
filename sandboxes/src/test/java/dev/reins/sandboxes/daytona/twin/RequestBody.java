package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A request's body, taken from the socket only as fast as it is read. Made on the event loop. */
final class RequestBody extends InputStream {
    private static final int CHUNKS_AHEAD = 32;

    private final HttpServerRequest request;
    private final Context context = Vertx.currentContext();
    /** A future of null is the end. */
    private final BlockingQueue<Future<byte[]>> chunks = new LinkedBlockingQueue<>();

    private ByteBuffer current = ByteBuffer.allocate(0);
    private boolean ended;

    RequestBody(HttpServerRequest request) {
        this.request = request;
        request.pause()
                .handler(chunk -> chunks.add(Future.succeededFuture(chunk.getBytes())))
                .endHandler(_ -> chunks.add(Future.succeededFuture()))
                .exceptionHandler(failure -> chunks.add(Future.failedFuture(failure)));
        if (request.getHeader("Upgrade") == null) {
            request.fetch(CHUNKS_AHEAD);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (!current.hasRemaining()) {
            if (ended) {
                return -1;
            }
            Future<byte[]> next = World.io(() -> chunks.poll(2, TimeUnit.MINUTES));
            if (next == null || next.failed()) {
                throw new IOException("The request's body broke off");
            }
            ended = next.result() == null;
            if (!ended) {
                current = ByteBuffer.wrap(next.result());
                context.runOnContext(_ -> request.fetch(1));
            }
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        return count;
    }

    /** Lets the rest pass unread, so that the connection can serve its next request. */
    void discard() {
        if (!ended) {
            context.runOnContext(_ -> {
                if (!request.isEnded()) {
                    request.handler(_ -> {}).resume();
                }
            });
        }
    }

    <T> Future<T> onItsContext(Supplier<Future<T>> action) {
        return Future.future(promise -> context.runOnContext(_ -> action.get().onComplete(promise)));
    }
}
