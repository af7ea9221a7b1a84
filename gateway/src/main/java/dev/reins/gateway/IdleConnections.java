package dev.reins.gateway;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.WeakHashMap;

/**
 * Bounds the connections that have no request under way, in number and in time. The server's own idle timeout would cut
 * quiet streams, and spare a client that sends its head a byte at a time. Lives on the event loop.
 */
final class IdleConnections {
    private final Context context;
    private final Duration patience;
    private final int most;

    /** Weak, since a connection that has become a WebSocket need not report its close here. */
    private final Map<HttpConnection, Integer> requestsUnderWay = new WeakHashMap<>();

    /** The idle ones, oldest first. */
    private final SequencedMap<HttpConnection, Long> timers = new LinkedHashMap<>();

    IdleConnections(Context context, Duration patience, int most) {
        this.context = context;
        this.patience = patience;
        this.most = most;
    }

    HttpServer watch(HttpServer server, Handler<HttpServerRequest> routes) {
        return server.connectionHandler(this::greet).requestHandler(request -> {
            HttpConnection connection = request.connection();
            count(connection, 1);
            // A response may be ended on any thread. A WebSocket's never is.
            request.response().bodyEndHandler(_ -> context.runOnContext(_ -> count(connection, -1)));
            routes.handle(request);
        });
    }

    private void greet(HttpConnection connection) {
        connection.closeHandler(_ -> forget(connection));
        requestsUnderWay.put(connection, 0);
        count(connection, 0);
    }

    private void count(HttpConnection connection, int change) {
        stopTimer(connection);
        Integer underWay = requestsUnderWay.computeIfPresent(connection, (_, before) -> before + change);
        if (underWay != null && underWay == 0) {
            timers.put(connection, context.owner().setTimer(patience.toMillis(), _ -> close(connection)));
            if (timers.size() > most) {
                close(timers.sequencedKeySet().getFirst());
            }
        }
    }

    /** What has been written to it is still sent. */
    private void close(HttpConnection connection) {
        forget(connection);
        connection.close();
    }

    private void forget(HttpConnection connection) {
        stopTimer(connection);
        requestsUnderWay.remove(connection);
    }

    private void stopTimer(HttpConnection connection) {
        Optional.ofNullable(timers.remove(connection)).ifPresent(context.owner()::cancelTimer);
    }
}
