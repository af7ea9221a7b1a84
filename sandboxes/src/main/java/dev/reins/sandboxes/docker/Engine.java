package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.reins.sandboxes.RegistryLogin;
import dev.reins.sandboxes.SandboxRefusal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Docker's Engine API, which Podman serves too, over a Unix socket. Calls block. */
final class Engine implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(15);
    /** What Reins is written for. It speaks the nearest version that the engine has. */
    private static final int API_MINOR = 44;

    private static final int MAX_ANSWER_BYTES = 32 << 20;
    private static final int UPLOAD_CHUNK_BYTES = 256 * 1024;
    private static final int MAX_CALLS = 256;
    private static final int MAX_QUOTED_CHARS = 500;

    private final Locator locator;
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    private final Context loop = vertx.getOrCreateContext();
    // A connection costs next to nothing here, and one that is kept may be closed by the engine just as it is used.
    private final HttpClient client = vertx.createHttpClient(
            new HttpClientOptions().setKeepAlive(false), new PoolOptions().setHttp1MaxSize(MAX_CALLS));
    private volatile @Nullable Endpoint endpoint;
    private volatile @Nullable JsonNode version;

    @FunctionalInterface
    interface Locator {
        Path socket() throws IOException;
    }

    private record Endpoint(Path socket, String versionPrefix) {}

    record Answer(int status, String body, String apiVersion) {
        boolean isOk() {
            return status < 400;
        }

        /** Podman answers 500 for a container that is removed while it is being described. */
        boolean isMissing() {
            return status == 404 || (status == 500 && message().endsWith("no such container"));
        }

        JsonNode json(String purpose) throws IOException {
            check(purpose);
            return JSON.readTree(body);
        }

        Optional<JsonNode> found(String purpose) throws IOException {
            return isMissing() ? Optional.empty() : Optional.of(json(purpose));
        }

        void check(String purpose) throws IOException {
            if (!isOk()) {
                throw failure(purpose);
            }
        }

        void checkUnlessMissing(String purpose) throws IOException {
            if (!isMissing()) {
                check(purpose);
            }
        }

        IOException failure(String purpose) {
            return new SandboxRefusal(
                    SandboxRefusal.Kind.UNAVAILABLE,
                    "The container engine could not %s: %s".formatted(purpose, message()));
        }

        String message() {
            String message;
            try {
                message = JSON.readTree(body).path("message").asText(body);
            } catch (IOException _) {
                message = body;
            }
            return message.substring(0, Math.min(message.length(), MAX_QUOTED_CHARS))
                    .strip();
        }
    }

    Engine(Locator locator) {
        this.locator = locator;
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** The query that lists only what has this label. */
    static String labelled(String label) {
        return "filters="
                + encode(JSON.valueToTree(Map.of("label", List.of(label))).toString());
    }

    Answer get(String path) throws IOException {
        return call(endpoint(), HttpMethod.GET, path, HttpClientRequest::send, PATIENCE);
    }

    Answer delete(String path) throws IOException {
        return call(endpoint(), HttpMethod.DELETE, path, HttpClientRequest::send, PATIENCE);
    }

    Answer post(String path) throws IOException {
        return call(endpoint(), HttpMethod.POST, path, request -> request.send(Buffer.buffer()), PATIENCE);
    }

    Answer post(String path, Map<String, ?> body) throws IOException {
        return post(path, body, PATIENCE);
    }

    Answer post(String path, Map<String, ?> body, Duration deadline) throws IOException {
        Buffer json = Buffer.buffer(JSON.writeValueAsBytes(body));
        return call(
                endpoint(),
                HttpMethod.POST,
                path,
                request -> request.putHeader("Content-Type", "application/json").send(json),
                deadline);
    }

    /** For a call that makes the engine speak to a registry. */
    Answer post(String path, RegistryLogin login, Duration deadline) throws IOException {
        String header = Base64.getUrlEncoder()
                .encodeToString(JSON.writeValueAsBytes(Map.of(
                        "serveraddress", login.host(), "username", login.username(), "password", login.password())));
        return call(
                endpoint(),
                HttpMethod.POST,
                path,
                request -> request.putHeader("X-Registry-Auth", header).send(Buffer.buffer()),
                deadline);
    }

    /** Sends a file as a tar archive, no faster than the engine takes it. */
    Answer putFile(String path, Path file, TarEntry entry, Duration deadline) throws IOException {
        Buffer header = Buffer.buffer(entry.header());
        Buffer trailer = Buffer.buffer(entry.trailer());
        return call(
                endpoint(),
                HttpMethod.PUT,
                path,
                request -> {
                    request.putHeader("Content-Type", "application/x-tar")
                            .setChunked(true)
                            .write(header);
                    vertx.fileSystem()
                            .open(
                                    file.toString(),
                                    new OpenOptions().setWrite(false).setCreate(false))
                            .compose(opened -> opened.setReadBufferSize(UPLOAD_CHUNK_BYTES)
                                    .pipe()
                                    .endOnComplete(false)
                                    .to(request)
                                    .eventually(opened::close))
                            .compose(_ -> request.end(trailer))
                            .onFailure(failure -> request.reset(0, failure));
                    return request.response();
                },
                deadline);
    }

    /** Starts an exec, with its streams joined to the connection. */
    Attachment attach(String execId, Duration deadline) throws IOException {
        Endpoint at = endpoint();
        return Attachment.open(vertx, at.socket(), at.versionPrefix() + "/exec/" + execId + "/start", deadline);
    }

    private Endpoint endpoint() throws IOException {
        Endpoint known = endpoint;
        if (known == null) {
            Path socket = locator.socket();
            var unversioned = new Endpoint(socket, "");
            int newest = minor(call(unversioned, HttpMethod.GET, "/_ping", HttpClientRequest::send, FIRST_PATIENCE)
                    .apiVersion());
            int minor = newest <= API_MINOR
                    ? newest
                    : Math.max(
                            API_MINOR,
                            minor(version(unversioned).path("MinAPIVersion").asText()));
            known = new Endpoint(socket, "/v1." + minor);
            endpoint = known;
        }
        return known;
    }

    /** What the engine says of itself. */
    JsonNode version() throws IOException {
        return version(endpoint());
    }

    /** Asked once and only when needed, since Podman searches the host's packages for it, which can take seconds. */
    private JsonNode version(Endpoint at) throws IOException {
        JsonNode known = version;
        if (known == null) {
            known = call(at, HttpMethod.GET, "/version", HttpClientRequest::send, PATIENCE)
                    .json("tell its version");
            version = known;
        }
        return known;
    }

    private static int minor(String version) throws IOException {
        if (!version.matches("1\\.\\d{1,4}")) {
            throw new IOException(
                    "The container engine's socket does not serve Docker's API. Check providers.docker.host.");
        }
        return Integer.parseInt(version.substring(2));
    }

    private Answer call(
            Endpoint at,
            HttpMethod method,
            String path,
            Function<HttpClientRequest, Future<HttpClientResponse>> send,
            Duration deadline)
            throws IOException {
        var options = new RequestOptions()
                .setServer(SocketAddress.domainSocketAddress(at.socket().toString()))
                .setHost("localhost")
                .setPort(80)
                .setMethod(method)
                .setURI(at.versionPrefix() + path);
        var answer = new CompletableFuture<Answer>();
        loop.runOnContext(_ -> client.request(options)
                .compose(request -> {
                    // Giving up closes the connection, on which the engine gives up too.
                    var _ = answer.exceptionally(_ -> {
                        request.connection().close();
                        return null;
                    });
                    return send.apply(request).compose(Engine::read);
                })
                .onComplete(answer::complete, answer::completeExceptionally));
        try {
            return answer.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw unreachable(at.socket(), Objects.requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException _) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNAVAILABLE,
                    "The container engine at %s did not answer within %d s. Check its load and its network."
                            .formatted(at.socket(), deadline.toSeconds()));
        } catch (InterruptedException _) {
            throw interrupted();
        } finally {
            answer.cancel(false);
        }
    }

    private static Future<Answer> read(HttpClientResponse response) {
        Promise<Answer> answer = Promise.promise();
        Buffer body = Buffer.buffer();
        response.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_ANSWER_BYTES) {
                answer.tryFail("its answer is over %d MiB".formatted(MAX_ANSWER_BYTES >> 20));
            } else {
                body.appendBuffer(chunk);
            }
        });
        response.end()
                .onComplete(
                        _ -> answer.tryComplete(new Answer(
                                response.statusCode(),
                                body.toString(UTF_8),
                                Objects.requireNonNullElse(response.getHeader("Api-Version"), ""))),
                        answer::tryFail);
        return answer.future();
    }

    static IOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("Interrupted while waiting for the container engine");
    }

    static IOException unreachable(Path socket, Throwable cause) {
        return new SandboxRefusal(
                SandboxRefusal.Kind.UNAVAILABLE,
                "The container engine at %s cannot be reached (%s). Start it, and let this user open its socket."
                        .formatted(socket, cause.getMessage()));
    }

    @Override
    public void close() {
        vertx.close();
    }
}
