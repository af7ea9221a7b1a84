package dev.reins.launcher.holder;

import dev.reins.launcher.meter.Reading;
import dev.reins.launcher.scripted.HttpFailure;
import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Json;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.VerticleBase;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;

/** A holder's server: it lets through the model calls of agents that show a valid token, and answers nothing else. */
final class Relay extends VerticleBase {
    static final String NO_PASS = "The key holder does not know this token, or its run is over.";
    static final String NO_WEBSOCKET = "The key holder takes no WebSocket. Use HTTP.";
    static final String UNKNOWN_CALL = "The key holder forwards model calls only.";
    static final int MAX_CONNECTIONS = 8192;
    static final int CHUNK_BYTES = 64 * 1024;
    static final int HEADER_BYTES = 64 * 1024;

    private static final int MAX_STRANGERS = 512;
    private static final Duration SWEEP_INTERVAL = Duration.ofMillis(500);

    private final Path directory;
    private final String listenOn;
    private final Upstream upstream;
    private final Map<String, Account> accounts = new HashMap<>();
    /** Connections that have shown no token yet, oldest first. */
    private final SequencedSet<HttpConnection> strangers = new LinkedHashSet<>();

    private int connections;
    private volatile int port;

    Relay(Path directory, String listenOn, int port, Upstream upstream) {
        this.directory = directory;
        this.listenOn = listenOn;
        this.port = port;
        this.upstream = upstream;
    }

    int port() {
        return port;
    }

    @Override
    public Future<?> start() throws IOException, GeneralSecurityException {
        var model = new ModelClient(vertx, upstream);
        vertx.setPeriodic(SWEEP_INTERVAL.toMillis(), _ -> accounts.values().removeIf(Account::closeIfRevoked));
        return vertx.createHttpServer(new HttpServerOptions()
                        .setHttp2ClearTextEnabled(false)
                        .setHandle100ContinueAutomatically(true)
                        .setTcpKeepAlive(true)
                        .setMaxChunkSize(CHUNK_BYTES)
                        .setMaxHeaderSize(HEADER_BYTES))
                .connectionHandler(this::greet)
                .requestHandler(request -> handle(request, model))
                .listen(port, listenOn)
                .onSuccess(server -> port = server.actualPort());
    }

    private void greet(HttpConnection connection) {
        connections++;
        strangers.add(connection);
        connection.exceptionHandler(_ -> {}).closeHandler(_ -> {
            connections--;
            strangers.remove(connection);
        });
        if (strangers.size() > MAX_STRANGERS || connections > MAX_CONNECTIONS) {
            strangers.removeFirst().close();
        }
    }

    private void handle(HttpServerRequest request, ModelClient model) {
        HttpServerResponse response = request.response();
        request.exceptionHandler(_ -> {});
        Optional<Account> account;
        try {
            account = account(HeaderRules.token(request.headers()));
        } catch (IOException e) {
            refuse(response, 503, "The key holder cannot read this run's pass: " + e);
            return;
        }
        Optional<Endpoint> endpoint = Endpoint.of(request.method().name(), String.valueOf(request.path()));
        if (account.isEmpty()) {
            refuse(response, 401, NO_PASS);
        } else if (request.headers().contains("upgrade", "websocket", true)) {
            // On which Codex goes over to HTTP at once.
            refuse(response, 426, NO_WEBSOCKET);
        } else if (endpoint.isEmpty()) {
            refuse(response, 404, UNKNOWN_CALL);
        } else if (endpoint.get().unmetered() && account.get().isCapped()) {
            refuse(
                    response,
                    403,
                    "This call cannot be metered, so a run with a cap on tokens or cost may not make it.");
        } else {
            strangers.remove(request.connection());
            new Call(request, endpoint.get(), account.get(), model).begin();
        }
    }

    private Optional<Account> account(String token) throws IOException {
        Pass pass = Pass.namedBy(token, directory).filter(Pass::isValid).orElse(null);
        if (pass == null) {
            return Optional.empty();
        } else if (!accounts.containsKey(pass.id())) {
            Reading last = pass.reading().orElse(Reading.ZERO);
            pass.grant().ifPresent(grant -> accounts.put(pass.id(), new Account(pass, grant, last)));
        }
        return Optional.ofNullable(accounts.get(pass.id())).filter(account -> account.opensTo(token));
    }

    static Future<Void> refuse(HttpServerResponse response, int status, String message) {
        response.headers().setAll(HeaderRules.toAgent(status, MultiMap.caseInsensitiveMultiMap(), Masker.NONE));
        return response.setStatusCode(status)
                .putHeader("content-type", "application/json")
                .end(Buffer.buffer(Json.bytes(new HttpFailure(status, message).body())));
    }
}
