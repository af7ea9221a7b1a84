package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One of the two HTTP servers. It records each request, applies the faults, and serves it on a thread of its own. */
final class Plane {
    /** Not Daytona's: `{total, byLine}` of the calls so far. It needs no key and is not counted. */
    static final String CALLS = "/double/calls";

    enum Kind {
        CONTROL("/api()(/.*)"),
        TOOLBOX("/toolbox/([^/]+)(/.*)");

        private final String paths;

        Kind(String paths) {
            this.paths = paths;
        }
    }

    private final World world;
    private final Kind kind;
    private final Routes.Simple service;
    private final HttpServer server;

    Plane(Vertx vertx, World world, Kind kind, Routes.Simple service) {
        this.world = world;
        this.kind = kind;
        this.service = service;
        server = vertx.createHttpServer(new HttpServerOptions()
                        .setHttp2ClearTextEnabled(false)
                        .setHandle100ContinueAutomatically(true)
                        .setMaxInitialLineLength(16_384)
                        .setMaxChunkSize(65_536))
                .requestHandler(this::accept)
                .listen(0, "127.0.0.1")
                .await();
    }

    String origin() {
        return "http://127.0.0.1:" + server.actualPort();
    }

    private void accept(HttpServerRequest request) {
        Matcher path = Pattern.compile(kind.paths).matcher(request.path());
        if (path.matches()) {
            var exchange = new Exchange(request, kind, path.group(1), path.group(2));
            world.background(() -> serve(exchange));
        } else if (request.path().equals(CALLS)) {
            Map<String, Long> counts =
                    world.calls.stream().collect(Collectors.groupingBy(Call::line, Collectors.counting()));
            long total = counts.values().stream().mapToLong(Long::longValue).sum();
            request.response()
                    .end(JsonObject.of("total", total, "byLine", counts).encode());
        } else {
            request.response().setStatusCode(404).end();
        }
    }

    private void serve(Exchange exchange) {
        try {
            Call call = exchange.read(world.now());
            world.calls.add(call);
            if (world.faults.admit(call, exchange)) {
                service.serve(exchange);
            }
        } catch (Refusal refusal) {
            exchange.refuse(refusal);
        } catch (DecodeException | ClassCastException | NumberFormatException e) {
            exchange.refuse(new Refusal(400, "invalid request: " + e.getMessage()));
        } catch (IOException | UncheckedIOException e) {
            // The container went away under the request.
            exchange.refuse(new Refusal(502, ""));
        } catch (RuntimeException | AssertionError e) {
            exchange.refuse(new Refusal(500, "The double failed: " + e));
        }
    }
}
