package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import dev.reins.artifacts.ArtifactStore;
import dev.reins.journal.JournalReader;
import dev.reins.journal.LiveTail;
import dev.reins.journal.RequestFinder;
import dev.reins.schemas.Field;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.kafka.Cluster;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** The gateway role: HTTP and the WebSocket, on one event loop. It holds nothing that it cannot rebuild from Kafka. */
public final class Gateway extends VerticleBase {
    /** Frames up to this size get an error that leaves the socket open; larger ones close it. */
    private static final int MAX_DECODED_FRAME_BYTES = 4 * RequestValidator.MAX_REQUEST_BYTES;

    private static final int MAX_HEADER_BYTES = 32 * 1024;

    /** Over the minute for which load balancers commonly keep a connection, so that it is they who close it. */
    private static final Duration IDLE_PATIENCE = Duration.ofSeconds(75);

    private static final int MAX_IDLE_CONNECTIONS = 10_000;

    private final Cluster cluster;
    private final GatewaySettings settings;
    private final ArtifactStore artifacts;
    private final Monitor monitor;
    private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();

    private volatile @Nullable RunBoard connected;
    private volatile @Nullable Router mounted;

    public Gateway(Cluster cluster, GatewaySettings settings, ArtifactStore artifacts, Monitor monitor) {
        this.cluster = cluster;
        this.settings = settings;
        this.artifacts = artifacts;
        this.monitor = monitor;
    }

    @Override
    public Future<?> start() {
        var idle = new IdleConnections(context, IDLE_PATIENCE, MAX_IDLE_CONNECTIONS);
        return context.executeBlocking(this::connect)
                .compose(router -> idle.watch(vertx.createHttpServer(options()), requireNonNull(router))
                        .listen());
    }

    /** Succeeds if it has caught up with Kafka's runs. For a gateway that has started. */
    public Future<?> checkReady() {
        return requireNonNull(connected).checkReady();
    }

    /** For a gateway that has started, so that every route can be checked. */
    public List<Route> routes() {
        return requireNonNull(mounted).getRoutes();
    }

    private Router connect() {
        var board = new RunBoard(cluster, context);
        closers.push(board::close);
        connected = board;
        var desk = new CommandDesk(cluster, context, board);
        closers.push(desk::close);
        var visits = new VisitDesk(cluster, context);
        closers.push(visits::close);
        var reader = new JournalReader(cluster);
        closers.push(reader::close);
        reader.prepare();
        var tail = new LiveTail(cluster, reader, new TailMetrics());
        closers.push(tail::close);
        var requests = new RequestFinder(cluster);
        closers.push(requests::close);
        var viewers = new Viewers(context, board, reader, tail);
        var quotas = new Quotas(settings.limits());
        var signingKey = new SigningKey(cluster, context);
        var access = new Access(new Authenticator(settings, context, signingKey, quotas), quotas);

        var origins = new Origins(settings.allowedOrigins());
        Router router = Router.router(vertx);
        router.get("/healthz").handler(request -> request.end("ok\n"));
        new MonitorRoutes(monitor).mount(router, access);
        router.route("/v1/*").handler(origins::check).handler(access::identify);
        router.get("/v1/ws").handler(request -> SocketSession.accept(request, access, board, desk, viewers));
        router.route("/v1/*").handler(access::require);
        SpecRoutes.mount(router);
        new RunRoutes(board, desk).mount(router);
        new StreamRoutes(viewers).mount(router);
        new PatchRoute(viewers).mount(router);
        new ArtifactRoute(board, artifacts).mount(router);
        new VisitRoutes(board, visits, origins).mount(router);
        new EventRoutes(desk, viewers).mount(router);
        new RequestRoute(board, requests).mount(router);
        new ConsoleRoutes().mount(router);
        new TokenRoute(board, signingKey).mount(router);
        Problems.mount(router);
        mounted = router;
        return router;
    }

    private HttpServerOptions options() {
        var options = new HttpServerOptions();
        if (settings.tls() != null) {
            options.setSsl(true).setUseAlpn(false).setKeyCertOptions(keyPair(settings.tls()));
        }
        return options
                // Room for a JWT with many claims.
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                .setHost(settings.host())
                .setPort(settings.port())
                .setTcpKeepAlive(true)
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxWebSocketFrameSize(MAX_DECODED_FRAME_BYTES)
                .setMaxWebSocketMessageSize(MAX_DECODED_FRAME_BYTES)
                // Compression would be done once for each viewer, where encoding is done once for all.
                .setPerMessageWebSocketCompressionSupported(false)
                .setPerFrameWebSocketCompressionSupported(false);
    }

    private PemKeyCertOptions keyPair(GatewaySettings.Tls tls) {
        var pair = new PemKeyCertOptions().setCertPath(tls.certificate()).setKeyPath(tls.key());
        try {
            pair.getKeyManagerFactory(vertx);
            return pair;
        } catch (Exception e) {
            throw Field.invalid(
                    "gateway.tls",
                    "must name a certificate and its unencrypted key, as PEM files that this user can read (%s)"
                            .formatted(e.getMessage()));
        }
    }

    @Override
    public Future<?> stop() {
        return context.executeBlocking(() -> {
            closers.forEach(Runnable::run);
            return true;
        });
    }
}
