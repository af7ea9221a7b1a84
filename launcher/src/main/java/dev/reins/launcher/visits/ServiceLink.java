package dev.reins.launcher.visits;

import static java.util.Objects.requireNonNull;

import dev.reins.sandboxes.Port;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Passes HTTP and WebSockets to a port of a sandbox. Each side is read only as fast as the other takes it. */
final class ServiceLink implements Links.Target {
    private static final int MAX_CONNECTIONS = 8;
    private static final int MAX_WAITING = 1024;
    private static final int MAX_SOCKETS = 16;
    private static final int MAX_HEAD_BYTES = 64 * 1024;
    private static final Duration CONNECT_PATIENCE = Duration.ofMinutes(1);
    /** Less than Node's servers allow. */
    private static final int KEEP_ALIVE_SECONDS = 4;

    private final Context context;
    private final Port port;
    private final String scheme;
    private final boolean confined;
    private final HttpClient client;
    // Used on the event loop alone.
    private final Set<HttpServerRequest> underWay = new HashSet<>();
    private final Set<NetSocket> sockets = new HashSet<>();

    /** @param context the server's */
    ServiceLink(Context context, Port port, String scheme, boolean confined) {
        this.context = context;
        this.port = port;
        this.scheme = scheme;
        this.confined = confined;
        client = context.owner()
                .createHttpClient(
                        new HttpClientOptions()
                                .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
                                .setMaxHeaderSize(MAX_HEAD_BYTES),
                        new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(MAX_WAITING));
    }

    @Override
    public void handle(HttpServerRequest request) {
        if (!request.uri().startsWith("/") || request.method().equals(HttpMethod.CONNECT)) {
            throw new Refusal(ErrorCode.METHOD_NOT_ALLOWED, "A service's link is not a proxy. Ask for a path.");
        } else if (isUpgrade(request)
                && sockets.size()
                                + underWay.stream()
                                        .filter(ServiceLink::isUpgrade)
                                        .count()
                        >= MAX_SOCKETS) {
            throw new Refusal(
                    ErrorCode.RATE_LIMITED, "A link may have %d WebSockets. Close one.".formatted(MAX_SOCKETS));
        }
        request.pause();
        underWay.add(request);
        // Finding the route may take a call to the provider.
        var route = new CompletableFuture<Port.Route>();
        Thread.startVirtualThread(() -> {
            try {
                route.complete(port.route());
            } catch (IOException | RuntimeException e) {
                route.completeExceptionally(e);
            }
        });
        Future.fromCompletionStage(route, context)
                .compose(found -> pass(
                        request, new ProxyHeaders(scheme, requireNonNull(request.getHeader("Host")), found, confined)))
                .onComplete(outcome -> {
                    underWay.remove(request);
                    if (outcome.failed()) {
                        // Not the cause, which may name the provider's URL.
                        Failures.send(
                                request,
                                new Refusal(
                                        ErrorCode.UNAVAILABLE,
                                        "The service did not answer. It may have ended, or its run has. Ask for a new link."));
                    }
                });
    }

    private Future<Void> pass(HttpServerRequest request, ProxyHeaders headers) {
        if (isUpgrade(request)) {
            return upgrade(request, headers);
        }
        Future<HttpClientResponse> reply = send(request, headers);
        if (request.method().equals(HttpMethod.GET) && !hasBody(request)) {
            // A server may close a kept connection just as it is used again.
            reply = reply.recover(_ -> send(request, headers));
        }
        return reply.compose(head -> relay(head, request, headers));
    }

    private Future<HttpClientResponse> send(HttpServerRequest request, ProxyHeaders headers) {
        return open(request, headers).compose(out -> {
            if (hasBody(request)) {
                out.setChunked(request.headers().contains("Transfer-Encoding"));
                request.pipe().endOnFailure(false).to(out);
            } else {
                request.resume();
                out.end();
            }
            return out.response().map(HttpClientResponse::pause);
        });
    }

    private Future<HttpClientRequest> open(HttpServerRequest request, ProxyHeaders headers) {
        RequestOptions options = switch (headers.route()) {
            case Port.Direct(Path socket) ->
                new RequestOptions()
                        .setServer(SocketAddress.domainSocketAddress(socket.toString()))
                        .setHost("localhost")
                        .setPort(80);
            case Port.Proxied proxy ->
                new RequestOptions().setAbsoluteURI(proxy.origin().toString());
        };
        options.setMethod(request.method())
                .setURI(request.uri())
                .setHeaders(headers.toService(request.headers()))
                .setConnectTimeout(CONNECT_PATIENCE.toMillis());
        return client.request(options).compose(out -> {
            out.exceptionHandler(_ -> {});
            if (request.response().closed()) {
                out.reset();
                return Future.failedFuture("The viewer has left");
            }
            request.response().closeHandler(_ -> out.reset());
            return Future.succeededFuture(out);
        });
    }

    private static Future<Void> relay(HttpClientResponse reply, HttpServerRequest request, ProxyHeaders headers) {
        HttpServerResponse response = request.response().setStatusCode(reply.statusCode());
        response.headers().setAll(headers.toViewer(reply.headers()));
        boolean bodiless =
                request.method().equals(HttpMethod.HEAD) || reply.statusCode() == 204 || reply.statusCode() == 304;
        if (!bodiless && !response.headers().contains("Content-Length")) {
            // A stream of events may be silent for long.
            response.setChunked(true).writeHead();
        }
        return reply.pipe()
                .endOnFailure(false)
                .to(response)
                .onFailure(_ -> reply.request().reset());
    }

    private Future<Void> upgrade(HttpServerRequest request, ProxyHeaders headers) {
        return open(request, headers)
                .compose(out -> {
                    asUpgrade(out.headers());
                    request.resume();
                    return out.connect();
                })
                .compose(reply -> {
                    if (reply.statusCode() != 101) {
                        return relay(reply, request, headers)
                                .eventually(() -> reply.request().connection().close());
                    }
                    NetSocket service = reply.netSocket().pause();
                    asUpgrade(
                            request.response().setStatusCode(101).headers().setAll(headers.toViewer(reply.headers())));
                    return request.toNetSocket()
                            .onSuccess(viewer -> join(viewer, service))
                            .onFailure(_ -> service.close())
                            .mapEmpty();
                });
    }

    private void join(NetSocket viewer, NetSocket service) {
        sockets.add(viewer);
        Future.join(
                        viewer.pipeTo(service).eventually(viewer::close),
                        service.pipeTo(viewer).eventually(service::close))
                .onComplete(_ -> sockets.remove(viewer));
    }

    private static void asUpgrade(MultiMap headers) {
        headers.set("Connection", "Upgrade").set("Upgrade", "websocket");
    }

    private static boolean isUpgrade(HttpServerRequest request) {
        return request.method().equals(HttpMethod.GET) && "websocket".equalsIgnoreCase(request.getHeader("Upgrade"));
    }

    private static boolean hasBody(HttpServerRequest request) {
        return request.headers().contains("Transfer-Encoding")
                || request.headers().contains("Content-Length");
    }

    @Override
    public void close() {
        port.close();
        context.runOnContext(_ -> {
            List.copyOf(underWay).forEach(request -> request.connection().close());
            List.copyOf(sockets).forEach(NetSocket::close);
            client.close();
        });
    }
}
