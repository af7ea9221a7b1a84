package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Against one server on loopback that plays a registry, Debian's dated archive and a conda channel. */
class PinCommandTest {
    private static final String MANIFEST = "/v2/library/debian/manifests/slim";
    private static final String INDEX = "{\"schemaVersion\":2,\"manifests\":[]}";

    private final Map<String, String> served = new ConcurrentHashMap<>(Map.of(MANIFEST, INDEX));
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private volatile String statedDigest = digest(INDEX);
    private volatile boolean securityIsDown;
    private HttpServer server;
    private String host;

    @TempDir
    Path folder;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        host = "127.0.0.1:" + server.getAddress().getPort();
        Files.writeString(folder.resolve("Dockerfile"), "ARG BASE\nFROM ${BASE}\n");
        declare("{}");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private void declare(String conda) throws IOException {
        Files.writeString(folder.resolve("pins.json"), """
                \uFEFF{"images": {"BASE": {"name": "%s/library/debian:slim", "digest": ""}},\r
                 "aptDate": "", "conda": %s}""".formatted(host, conda));
    }

    private void answer(HttpExchange call) throws IOException {
        try (call) {
            String path = call.getRequestURI().getPath();
            asked.add(path);
            String body = served.get(path);
            if (path.startsWith("/v2/")
                    && !"Bearer anonymous".equals(call.getRequestHeaders().getFirst("Authorization"))) {
                call.getResponseHeaders()
                        .add(
                                "WWW-Authenticate",
                                "Bearer realm=\"http://%s/token\",service=\"mock\",scope=\"repository:library/debian:pull\""
                                        .formatted(host));
                call.sendResponseHeaders(401, -1);
                return;
            } else if ("service=mock&scope=repository:library/debian:pull"
                    .equals(call.getRequestURI().getQuery())) {
                body = "{\"token\":\"anonymous\"}";
            } else if (path.endsWith("/InRelease") && !(securityIsDown && path.contains("security"))) {
                body = "Origin: Debian";
            }
            call.getResponseHeaders().add("Docker-Content-Digest", statedDigest);
            boolean bare = body == null || call.getRequestMethod().equals("HEAD");
            call.sendResponseHeaders(body == null ? 404 : 200, bare ? -1 : 0);
            if (!bare) {
                call.getResponseBody().write(body.getBytes(UTF_8));
            }
        }
    }

    private static String digest(String content) {
        return "sha256:" + Sha256.hex(content.getBytes(UTF_8));
    }

    /** Returns what is left unpinned. */
    private List<String> pin(String... options) throws Exception {
        var command = new PinCommand();
        new CommandLine(command)
                .parseArgs(Stream.concat(
                                Stream.of(
                                        "--folder=" + folder,
                                        "--apt-snapshots=http://" + host,
                                        "--conda-channel=http://" + host + "/channel"),
                                Stream.of(options))
                        .toArray(String[]::new));
        command.resolve();
        return ImageInputs.unpinned(folder);
    }

    private void refusesAndWritesNothing(String message) throws IOException {
        String before = Files.readString(folder.resolve("pins.json"));
        assertThatThrownBy(this::pin).isInstanceOf(IOException.class).hasMessageContaining(message);
        assertThat(Files.readString(folder.resolve("pins.json"))).isEqualTo(before);
    }

    @Test
    void pinsTheBaseByDigestAndBothArchivesByOneDate() throws Exception {
        assertThat(pin()).isEmpty();

        String date = ImagePins.of(folder).aptDate();
        assertThat(ImageInputs.buildArguments(folder))
                .contains(
                        "--build-arg=BASE=%s/library/debian:slim@%s".formatted(host, digest(INDEX)),
                        "--build-arg=APT_DATE=" + date);
        assertThat(asked)
                .contains(
                        "/archive/debian/%s/dists/bookworm/InRelease".formatted(date),
                        "/archive/debian-security/%s/dists/bookworm-security/InRelease".formatted(date));
    }

    @Test
    void aPinMovesOnlyWhenAskedTo() throws Exception {
        pin();
        served.put(MANIFEST, INDEX + " ");
        statedDigest = digest(INDEX + " ");

        pin();
        assertThat(folder.resolve("pins.json")).content().contains(digest(INDEX));
        pin("--update");
        assertThat(folder.resolve("pins.json")).content().contains(statedDigest);
    }

    @Test
    void aManifestThatIsAlteredOrMissingIsNotPinned() throws IOException {
        served.put(MANIFEST, INDEX + " ");
        refusesAndWritesNothing("does not have the digest");
        served.put(MANIFEST, "<html>Log in to this network</html>");
        refusesAndWritesNothing("did not answer with JSON");
        served.remove(MANIFEST);
        refusesAndWritesNothing("answered 404");
    }

    @Test
    void aDateThatTheSecurityArchiveLacksPinsNothing() throws IOException {
        securityIsDown = true;
        refusesAndWritesNothing("bookworm-security/InRelease answered 404");
    }

    @Test
    void anImageIsNamedWithItsRegistryAndTag() {
        assertThat(PinSources.manifestOf("docker.io/library/debian:12"))
                .hasToString("https://registry-1.docker.io/v2/library/debian/manifests/12");
        assertThatThrownBy(() -> PinSources.manifestOf("debian")).hasMessageContaining("must be REGISTRY/NAME:TAG");
    }

    @Test
    void aVersionAndItsChecksumsChangeTogether() throws Exception {
        assumeTrue(Stream.of(System.getenv("PATH").split(":"))
                .anyMatch(directory -> Files.exists(Path.of(directory, "micromamba"))));
        served.put("/channel/noarch/repodata.json", "{\"packages.conda\":{}}");
        served.put(
                "/channel/linux-64/repodata.json",
                "{\"packages.conda\":{%s,%s,%s}}"
                        .formatted(
                                offer("tool", "1.0", ""),
                                offer("tool", "2.0", "\"library\""),
                                offer("library", "3.0", "")));
        Path lock = folder.resolve("locks/tools/conda-lock.json");
        declare("{\"tools\": {\"tool\": \"1.0\"}}");
        assertThat(pin()).isEmpty();
        assertThat(ImagePins.read(lock).findValuesAsText("sha256")).containsExactly(sum("tool", "1.0"));

        declare("{\"tools\": {\"tool\": \"2.0\"}}");
        assertThat(ImageInputs.unpinned(folder)).anyMatch(fault -> fault.contains("does not lock tool=2.0"));
        assertThat(pin()).isEmpty();
        assertThat(ImagePins.read(lock).findValuesAsText("sha256"))
                .containsExactly(sum("library", "3.0"), sum("tool", "2.0"));
        assertThat(lock).content().doesNotContain(host);

        declare("{\"tools\": {\"tool\": \"9.0\"}}");
        refusesAndWritesNothing("cannot lock tool=9.0");
    }

    private static String sum(String name, String version) {
        return Sha256.hex((name + version).getBytes(UTF_8));
    }

    private static String offer(String name, String version, String depends) {
        return """
                "%1$s-%2$s-0.conda": {"name":"%1$s","version":"%2$s","build":"0","build_number":0,"depends":[%3$s],"sha256":"%4$s"}""".formatted(name, version, depends, sum(name, version));
    }
}
