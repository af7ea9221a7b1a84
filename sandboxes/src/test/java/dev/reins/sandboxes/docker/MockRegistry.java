package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A registry on loopback, with one image. */
final class MockRegistry implements AutoCloseable {
    private static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";

    private static final String UNKNOWN =
            "{\"errors\":[{\"code\":\"MANIFEST_UNKNOWN\",\"message\":\"manifest unknown\"}]}";

    private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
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
        Thread.startVirtualThread(() -> {
            while (!server.isClosed()) {
                try (Socket client = server.accept()) {
                    answer(client, served);
                } catch (IOException _) {
                    // The client left, or the registry is closed.
                }
            }
        });
    }

    /** An engine tries TLS first, which the JDK's server would leave waiting for ten seconds. */
    private static void answer(Socket client, Map<String, byte[]> served) throws IOException {
        var request = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
        if (request.read() != 'G') {
            return;
        }
        List<String> head = request.lines().takeWhile(line -> !line.isEmpty()).toList();
        byte[] body = served.get(head.getFirst().split(" ")[1]);
        client.getOutputStream()
                .write("HTTP/1.0 %s\r\nContent-Type: %s\r\n\r\n"
                        .formatted(
                                body == null ? "404 Not Found" : "200 OK", body == null ? "application/json" : MANIFEST)
                        .getBytes(UTF_8));
        client.getOutputStream().write(body == null ? UNKNOWN.getBytes(UTF_8) : body);
    }

    String imageWithNoFiles() {
        return "127.0.0.1:%d/empty".formatted(server.getLocalPort());
    }

    String imageId() {
        return imageId;
    }

    private static String digest(byte[] bytes) throws NoSuchAlgorithmException {
        return "sha256:"
                + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
