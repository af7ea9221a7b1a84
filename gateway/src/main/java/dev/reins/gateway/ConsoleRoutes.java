package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Sha256;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The console's files, from the jar. They hold no data, so they need no token. */
final class ConsoleRoutes {
    private static final String OWN = "/console/";
    /** The version is also in this module's pom. */
    private static final String PREACT = "/META-INF/resources/webjars/preact/10.26.4/";

    private static final Map<String, String> LIBRARIES = Map.of(
            "preact.js", PREACT + "dist/preact.module.js",
            "preact-hooks.js", PREACT + "hooks/dist/hooks.module.js",
            "preact-licence.txt", PREACT + "LICENSE");
    private static final Map<String, String> TYPES = Map.of(
            "html",
            "text/html",
            "js",
            "text/javascript",
            "css",
            "text/css",
            "svg",
            "image/svg+xml",
            "txt",
            "text/plain");

    private record Asset(byte[] content, String type, String tag) {}

    private final Map<String, Asset> assets = new HashMap<>();
    private final Asset page = requireNonNull(load("index.html"));

    /**
     * Artifacts are fetched with the token and shown as blobs. A sandbox is shown in frames from its launcher, whose
     * address no gateway knows beforehand. Trusted types rule out making HTML from text.
     */
    private final String policy = "default-src 'none'; script-src 'self' 'sha256-" + importMapHash(page) + "';"
            + " style-src 'self'; connect-src 'self'; img-src 'self' blob:; media-src blob:;"
            + " frame-src blob: https: http://*.localhost:* http://localhost:* ;"
            + " object-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    void mount(Router router) {
        router.get("/").handler(request -> send(request, page));
        router.getWithRegex("/console/(?<file>([a-z]+/)?[a-z-]+\\.(js|css|svg|txt))")
                .handler(request -> {
                    Asset asset =
                            assets.computeIfAbsent(requireNonNull(request.pathParam("file")), ConsoleRoutes::load);
                    if (asset == null) {
                        request.fail(404);
                    } else {
                        send(request, asset);
                    }
                });
    }

    private void send(RoutingContext request, Asset asset) {
        HttpServerResponse response = request.response()
                .putHeader("Content-Type", asset.type() + "; charset=utf-8")
                .putHeader("Content-Security-Policy", policy)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Referrer-Policy", "no-referrer")
                .putHeader("Cache-Control", "no-cache")
                .putHeader("ETag", asset.tag());
        if (asset.tag().equals(request.request().getHeader("If-None-Match"))) {
            response.setStatusCode(304).end();
        } else {
            response.end(Buffer.buffer(asset.content()));
        }
    }

    private static @Nullable Asset load(String name) {
        try (InputStream file = ConsoleRoutes.class.getResourceAsStream(LIBRARIES.getOrDefault(name, OWN + name))) {
            if (file == null) {
                return null;
            }
            byte[] content = file.readAllBytes();
            String type = requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1)));
            return new Asset(content, type, '"' + Sha256.hex(content) + '"');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Browsers take an import map only inline, so the policy names it by its hash. */
    private static String importMapHash(Asset page) {
        String map = new String(page.content(), UTF_8).split("<script type=\"importmap\">|</script>")[1];
        return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(Sha256.hex(map.getBytes(UTF_8))));
    }
}
