package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.BulkInput;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request under one deadline, seen from a blocking thread. The reply's body comes only as fast as it is read. */
final class Exchange extends BulkInput {
    private static final int CHUNKS_AHEAD = 16;

    private final Context context;
    private final String call;
    private final Wait wait;
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();

    // Used on the event loop alone.
    private @Nullable HttpClientRequest request;
    private @Nullable HttpClientResponse response;
    private boolean over;

    // Used by the reader alone.
    private Buffer chunk = Buffer.buffer();
    private int position;
    private boolean ended;

    sealed interface Arrival {}

    record Head(int status, MultiMap headers) implements Arrival {}

    private record Chunk(Buffer bytes) implements Arrival {}

    private record End() implements Arrival {}

    private record Failure(String why) implements Arrival {}

    Exchange(Context context, String call, Duration deadline) {
        this.context = context;
        this.call = call;
        this.wait = new Wait(deadline);
    }

    void begin(Supplier<Future<HttpClientRequest>> connect, Function<HttpClientRequest, Future<Void>> send) {
        onLoop(() -> Future.succeededFuture()
                .compose(_ -> connect.get())
                .compose(opened -> {
                    request = opened.exceptionHandler(this::fail);
                    opened.response().onSuccess(this::receive).onFailure(this::fail);
                    return over ? opened.reset() : send.apply(opened);
                })
                .onFailure(this::fail));
    }

    private void receive(HttpClientResponse reply) {
        response = reply;
        arrivals.add(new Head(reply.statusCode(), reply.headers()));
        reply.pause()
                .handler(bytes -> arrivals.add(new Chunk(bytes)))
                .exceptionHandler(this::fail)
                .endHandler(_ -> {
                    // A refusal may come while an upload is still being sent, and that connection must not be kept.
                    over = reply.statusCode() / 100 == 2
                            || !reply.request().headers().contains("Content-Type");
                    arrivals.add(new End());
                })
                .fetch(CHUNKS_AHEAD);
    }

    private void fail(Throwable cause) {
        arrivals.add(new Failure(
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName())));
    }

    Head head() throws IOException {
        return (Head) next();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (length > 0 && position == chunk.length()) {
            if (ended || !(next() instanceof Chunk(Buffer bytes))) {
                ended = true;
                return -1;
            }
            chunk = bytes;
            position = 0;
            onLoop(() -> {
                if (!over) {
                    Objects.requireNonNull(response).fetch(1);
                }
            });
        }
        int count = Math.min(length, chunk.length() - position);
        chunk.getBytes(position, position + count, into, offset);
        position += count;
        return count;
    }

    private Arrival next() throws IOException {
        try {
            return switch (arrivals.poll(wait.left().toNanos(), TimeUnit.NANOSECONDS)) {
                case null -> throw DaytonaException.unanswered(call, "it took too long");
                case Failure(String why) -> throw DaytonaException.unanswered(call, why);
                case Arrival arrival -> arrival;
            };
        } catch (InterruptedException e) {
            throw Wait.interrupted();
        }
    }

    @Override
    public void close() {
        arrivals.add(new Failure("the call was given up"));
        onLoop(() -> {
            if (!over && request != null) {
                request.reset();
            }
            over = true;
        });
    }

    private void onLoop(Runnable task) {
        try {
            context.runOnContext(_ -> task.run());
        } catch (RejectedExecutionException closed) {
            arrivals.add(new Failure("the client is closed"));
        }
    }
}
