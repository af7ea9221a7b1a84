package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.fixture.Podman;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The transient registry, in memory. It claims to have the stock image's layers, which would take long to push. */
final class Registry {
    private static final String PROJECT = "transient";
    private static final String USER = "robot";
    private static final String SECRET = "push-secret";
    private static final String AUTHORIZATION =
            "Basic " + Base64.getEncoder().encodeToString((USER + ":" + SECRET).getBytes(UTF_8));
    private static final Pattern PATH = Pattern.compile("/v2/(.+)/(blobs/uploads|blobs|manifests)/([^/]*)");

    private record Content(String type, Buffer bytes) {
        String digest() {
            return "sha256:"
                    + HexFormat.of()
                            .formatHex(World.io(() -> MessageDigest.getInstance("SHA-256"))
                                    .digest(bytes.getBytes()));
        }
    }

    private final Podman podman;
    private final HttpServer server;
    private final Map<String, Content> blobs = new ConcurrentHashMap<>();
    private final Map<String, Content> manifests = new ConcurrentHashMap<>();
    private final Map<String, Buffer> uploads = new ConcurrentHashMap<>();

    Registry(Vertx vertx, Podman podman) {
        this.podman = podman;
        server = vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .requestHandler(request -> request.body().onSuccess(body -> serve(request, body)))
                .listen(0, "127.0.0.1")
                .await();
    }

    String host() {
        return "127.0.0.1:" + server.actualPort();
    }

    void addTo(Routes<Exchange> routes) {
        routes.add(
                "GET /docker-registry/registry-push-access",
                exchange -> exchange.ok(
                        JsonObject.of("username", USER, "secret", SECRET, "registryUrl", host(), "project", PROJECT)));
    }

    Optional<String> digestOf(String image) {
        return Optional.ofNullable(manifests.get(image)).map(Content::digest);
    }

    private void serve(HttpServerRequest request, Buffer body) {
        HttpServerResponse response = request.response();
        Matcher path = PATH.matcher(request.path());
        if (!path.matches()
                || (path.group(1).startsWith(PROJECT) && !AUTHORIZATION.equals(request.getHeader("Authorization")))) {
            refuse(response.putHeader("WWW-Authenticate", "Basic realm=\"double\""), 401, "UNAUTHORIZED");
            return;
        }
        String last = path.group(3);
        String image = host() + "/" + path.group(1) + ":" + last;
        switch (request.method() + " " + path.group(2)) {
            case "POST blobs/uploads", "PATCH blobs/uploads" -> {
                String id = last.isEmpty() ? UUID.randomUUID().toString() : last;
                uploads.merge(id, body, Buffer::appendBuffer);
                response.setStatusCode(202)
                        .putHeader("Location", "/v2/" + path.group(1) + "/blobs/uploads/" + id)
                        .end();
            }
            case "PUT blobs/uploads" -> {
                var blob = new Content(
                        "application/octet-stream", uploads.remove(last).appendBuffer(body));
                blobs.put(blob.digest(), blob);
                response.setStatusCode(201).end();
            }
            case "PUT manifests" -> {
                manifests.put(image, new Content(request.getHeader("Content-Type"), body));
                response.setStatusCode(201).end();
            }
            case "HEAD blobs" ->
                response.setStatusCode(
                                blobs.containsKey(last) || podman.stockLayers().contains(last) ? 200 : 404)
                        .putHeader(
                                "Content-Length",
                                Integer.toString(
                                        blobs.containsKey(last)
                                                ? blobs.get(last).bytes().length()
                                                : 1))
                        .end();
            case "GET blobs" -> send(response, blobs.get(last), "BLOB_UNKNOWN");
            case "GET manifests" -> send(response, manifests.get(image), "MANIFEST_UNKNOWN");
            default -> refuse(response, 405, "UNSUPPORTED");
        }
    }

    private static void send(HttpServerResponse response, Content content, String ifMissing) {
        if (content == null) {
            refuse(response, 404, ifMissing);
        } else {
            response.putHeader("Content-Type", content.type()).end(content.bytes());
        }
    }

    private static void refuse(HttpServerResponse response, int status, String code) {
        var error = JsonObject.of(
                "code", code, "message", code.toLowerCase(Locale.ROOT).replace('_', ' '));
        response.setStatusCode(status)
                .putHeader("Content-Type", "application/json")
                .end(JsonObject.of("errors", JsonArray.of(error)).encode());
    }
}
