package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/** A registry on loopback, with one image. */
final class MockRegistry implements AutoCloseable {
    private static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";

    private static final String UNKNOWN =
            "{\"errors\":[{\"code\":\"MANIFEST_UNKNOWN\",\"message\":\"manifest unknown\"}]}";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String imageId;

    MockRegistry() throws IOException, NoSuchAlgorithmException {
        byte[] layer = new byte[1024];
        byte[] config = """
                {"os":"linux","architecture":"%s","config":{},"rootfs":{"type":"layers","diff_ids":["%s"]}}""".formatted(System.getProperty("os.arch").replace("aarch64", "arm64"), digest(layer))
                .getBytes(UTF_8);
        imageId = digest(config);
        byte[] manifest = """
                {"schemaVersion":2,"mediaType":"%s",
                 "config":{"mediaType":"application/vnd.oci.image.config.v1+json","size":%d,"digest":"%s"},
                 "layers":[{"mediaType":"application/vnd.oci.image.layer.v1.tar","size":%d,"digest":"%s"}]}""".formatted(MANIFEST, config.length, imageId, layer.length, digest(layer))
                .getBytes(UTF_8);
        Map<String, byte[]> served = Map.of(
                "/v2/",
                "{}".getBytes(UTF_8),
                "/v2/empty/manifests/latest",
                manifest,
                "/v2/empty/blobs/" + imageId,
                config,
                "/v2/empty/blobs/" + digest(layer),
                layer);
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = served.get(exchange.getRequestURI().getPath());
                exchange.getResponseHeaders().set("Content-Type", body == null ? "application/json" : MANIFEST);
                exchange.sendResponseHeaders(body == null ? 404 : 200, 0);
                exchange.getResponseBody().write(body == null ? UNKNOWN.getBytes(UTF_8) : body);
            }
        });
        server.start();
    }

    String imageWithNoFiles() {
        return "127.0.0.1:%d/empty".formatted(server.getAddress().getPort());
    }

    String imageId() {
        return imageId;
    }

    private static String digest(byte[] bytes) throws NoSuchAlgorithmException {
        return "sha256:"
                + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
