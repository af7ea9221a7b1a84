package dev.reins.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.UrlText;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The gateway's public API. Runs come as the server's JSON, so that fields newer than this client survive. */
public final class Api implements AutoCloseable {
    static final Duration CONNECT_PATIENCE = Duration.ofSeconds(10);
    private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(45);
    private static final Duration SUBMIT_PATIENCE = Duration.ofSeconds(30);
    private static final int MAX_PAGE = 1000;
    private static final int PIECE_BYTES = 256 * 1024;

    private final Supplier<Endpoint> locator;
    private final HttpClient http;

    /** @param locator asked for each request, since a restarted server may have moved */
    public Api(Supplier<Endpoint> locator) {
        this.locator = locator;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_PATIENCE);
        Endpoint first = locator.get();
        if (first.url().startsWith("http:")) {
            builder.sslContext(trustingNobody());
        } else if (first.ca() != null) {
            builder.sslContext(Trust.only(first.ca()));
        }
        http = (first.isLoopback() ? builder.proxy(HttpClient.Builder.NO_PROXY) : builder).build();
    }

    /** The default context reads the system's certificates, which takes a tenth of a short command's time. */
    private static SSLContext trustingNobody() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[0], new TrustManager[0], null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public record Page(
            @JsonInclude(JsonInclude.Include.ALWAYS) List<JsonNode> runs,
            @Nullable String nextCursor) {}

    public static Run typed(JsonNode run) {
        return Json.MAPPER.convertValue(run, Run.class);
    }

    /** Tries again while the outcome is undecided, which the request's id makes safe. */
    public JsonNode submit(RunRequest request, Consumer<String> onRetry) throws InterruptedException {
        String runId = requireNonNull(request.runId());
        var patience = new Patience(SUBMIT_PATIENCE);
        for (boolean first = true; ; first = false) {
            try {
                return call("POST", "/v1/runs", Json.bytes(request));
            } catch (Refusal refusal) {
                if (!mayPass(refusal)) {
                    throw refusal;
                } else if (!patience.pause()) {
                    throw new Refusal(
                            refusal.code(),
                            "%s Submitting again with `--id %s` cannot run it twice."
                                    .formatted(refusal.getMessage(), runId));
                } else if (first) {
                    onRetry.accept(
                            "%s Trying again for %d s.".formatted(refusal.getMessage(), SUBMIT_PATIENCE.toSeconds()));
                }
            }
        }
    }

    public JsonNode find(String runId) throws InterruptedException {
        return call("GET", pathOf(runId), new byte[0]);
    }

    public JsonNode cancel(String runId) throws InterruptedException {
        return call("POST", pathOf(runId) + "/cancel", new byte[0]);
    }

    public JsonNode answer(String runId, String approvalId, boolean allow) throws InterruptedException {
        return call(
                "POST",
                pathOf(runId) + "/approvals/" + Field.identifier("approvalId", approvalId),
                Json.bytes(Map.of("allow", allow)));
    }

    public void erase(String runId) throws InterruptedException {
        call("DELETE", pathOf(runId), new byte[0]);
    }

    /** The run once it has ended, or as it stands when the time is up. */
    public JsonNode awaitEnd(String runId, Patience patience) throws InterruptedException {
        JsonNode run = find(runId);
        while (!typed(run).status().isFinal() && patience.pause()) {
            run = find(runId);
        }
        return run;
    }

    /** Up to {@code limit} runs, newest first, from as many pages as that takes. */
    public Page list(
            Collection<RunStatus> statuses,
            Map<String, String> labels,
            @Nullable String threadId,
            int limit,
            @Nullable String after)
            throws InterruptedException {
        var filters = new StringBuilder();
        statuses.forEach(status -> filters.append(parameter("status", status.wireName())));
        labels.forEach((key, value) -> filters.append(parameter("label", key + "=" + value)));
        if (threadId != null) {
            filters.append(parameter("threadId", threadId));
        }
        List<JsonNode> runs = new ArrayList<>();
        String cursor = after;
        do {
            String query = "?limit=" + Math.min(MAX_PAGE, limit - runs.size()) + filters
                    + (cursor == null ? "" : parameter("cursor", cursor));
            JsonNode page = call("GET", "/v1/runs" + query, new byte[0]);
            page.path("runs").forEach(runs::add);
            cursor = page.path("nextCursor").textValue();
        } while (cursor != null && runs.size() < limit);
        return new Page(runs, cursor);
    }

    /** Gives the patch in pieces, but only once it is all here: `git apply` would take a part for the whole. */
    public void patch(String runId, Consumer<byte[]> sink) throws IOException, InterruptedException {
        Endpoint endpoint = locator.get();
        HttpRequest request = request(endpoint, "GET", pathOf(runId) + "/patch", new byte[0]);
        HttpResponse<InputStream> response = await(http.sendAsync(request, BodyHandlers.ofInputStream()), endpoint);
        try (InputStream body = response.body();
                FileChannel whole = FileChannel.open(
                        Files.createTempFile("reins", ".patch"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE)) {
            if (!response.headers().allValues("Content-Type").contains("text/x-diff")) {
                throw failure(endpoint, response.statusCode(), jsonOrNothing(nextPiece(body, endpoint)));
            }
            OutputStream out = Channels.newOutputStream(whole);
            for (byte[] piece = nextPiece(body, endpoint); piece.length > 0; piece = nextPiece(body, endpoint)) {
                out.write(piece);
            }
            InputStream in = Channels.newInputStream(whole.position(0));
            for (byte[] piece = in.readNBytes(PIECE_BYTES); piece.length > 0; piece = in.readNBytes(PIECE_BYTES)) {
                sink.accept(piece);
            }
        }
    }

    /** An artifact's bytes, unchecked. */
    public InputStream artifact(String runId, Artifact artifact) throws IOException, InterruptedException {
        Endpoint endpoint = locator.get();
        HttpRequest request = request(
                endpoint, "GET", pathOf(runId) + "/artifacts/" + UrlText.escapePath(artifact.path()), new byte[0]);
        return open(request, endpoint, (status, said) -> failure(endpoint, status, jsonOrNothing(said)));
    }

    /** Gives its signed URL. */
    public JsonNode startService(String runId, String name) throws InterruptedException {
        return call("POST", pathOf(runId) + "/services/" + Field.identifier("SERVICE", name), new byte[0]);
    }

    /** A directory's listing, or a file's signed URL. */
    public JsonNode visit(String runId, String path, boolean asPdf) throws InterruptedException {
        String query = "?redirect=false" + (asPdf ? "&as=pdf" : "");
        return call("GET", pathOf(runId) + "/files/" + UrlText.escapePath(path) + query, new byte[0]);
    }

    /** A launcher serves it, so it takes a client of its own, and is not sent the token. */
    public void download(String signedUrl, OutputStream out) throws IOException {
        URI url = URI.create(signedUrl);
        var server = new Endpoint(
                url.getScheme() + "://" + url.getRawAuthority(),
                "",
                locator.get().ca());
        try (var launcher = new Api(() -> server);
                InputStream content =
                        launcher.open(HttpRequest.newBuilder(url).build(), server, Api::launchersRefusal)) {
            content.transferTo(out);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private static Refusal launchersRefusal(int status, byte[] said) {
        return new Refusal(
                status >= 500 ? ErrorCode.UNAVAILABLE : ErrorCode.FORBIDDEN,
                "The launcher answered with HTTP %d: %s".formatted(status, new String(said, UTF_8).strip()));
    }

    private InputStream open(HttpRequest request, Endpoint endpoint, BiFunction<Integer, byte[], Refusal> explain)
            throws IOException, InterruptedException {
        HttpResponse<InputStream> response = await(http.sendAsync(request, BodyHandlers.ofInputStream()), endpoint);
        InputStream body = response.body();
        if (response.statusCode() != 200) {
            try (body) {
                throw explain.apply(response.statusCode(), nextPiece(body, endpoint));
            }
        }
        return new FilterInputStream(body) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                var piece = new FutureTask<>(() -> body.read(into, offset, length));
                Thread.startVirtualThread(piece);
                try {
                    return await(piece, endpoint);
                } catch (InterruptedException _) {
                    Thread.currentThread().interrupt();
                    throw new InterruptedIOException();
                }
            }
        };
    }

    private static byte[] nextPiece(InputStream body, Endpoint endpoint) throws InterruptedException {
        var piece = new FutureTask<>(() -> body.readNBytes(PIECE_BYTES));
        Thread.startVirtualThread(piece);
        return await(piece, endpoint);
    }

    JournalSocket attach(String runId, long after) throws InterruptedException {
        return JournalSocket.attach(http, locator.get(), runId, after);
    }

    private JsonNode call(String method, String path, byte[] body) throws InterruptedException {
        Endpoint endpoint = locator.get();
        HttpRequest request = request(endpoint, method, path, body);
        HttpResponse<byte[]> response = await(http.sendAsync(request, BodyHandlers.ofByteArray()), endpoint);
        int status = response.statusCode();
        JsonNode answer = jsonOrNothing(response.body());
        if (status == 204
                || (status / 100 == 2
                        && Stream.of("runId", "runs", "url", "entries").anyMatch(answer::has))) {
            return answer;
        }
        throw failure(endpoint, status, answer);
    }

    private static HttpRequest request(Endpoint endpoint, String method, String path, byte[] body) {
        return HttpRequest.newBuilder(URI.create(endpoint.url() + path))
                .method(method, BodyPublishers.ofByteArray(body))
                .header("Authorization", endpoint.authorization())
                .header("Content-Type", "application/json")
                .build();
    }

    private static Refusal failure(Endpoint endpoint, int status, JsonNode answer) {
        if (answer.has("code") && answer.has("detail")) {
            return refusal(answer.path("code").asText(), answer.path("detail").asText());
        }
        return new Refusal(
                status >= 500 ? ErrorCode.UNAVAILABLE : ErrorCode.INVALID_REQUEST,
                "%s answered with HTTP %d, but not as Reins does. Check the address."
                        .formatted(endpoint.url(), status));
    }

    /** Unlike a request's own timeout, this one covers the body too. */
    static <T> T await(Future<T> answer, Endpoint endpoint) throws InterruptedException {
        try {
            return answer.get(ANSWER_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            answer.cancel(true);
            throw endpoint.unreachable(requireNonNullElse(e.getCause(), e));
        }
    }

    /** Whether the same call may well work in a moment. */
    static boolean mayPass(Refusal refusal) {
        return refusal.code() == ErrorCode.UNAVAILABLE || refusal.code() == ErrorCode.RATE_LIMITED;
    }

    static Refusal refusal(String code, String message) {
        return new Refusal(
                Stream.of(ErrorCode.values())
                        .filter(known -> known.wireName().equals(code))
                        .findFirst()
                        .orElse(ErrorCode.INVALID_REQUEST),
                message);
    }

    private static JsonNode jsonOrNothing(byte[] body) {
        try {
            return Json.MAPPER.readTree(body);
        } catch (IOException notJson) {
            return Json.object();
        }
    }

    private static String pathOf(String runId) {
        return "/v1/runs/" + Field.identifier("runId", runId);
    }

    private static String parameter(String name, String value) {
        return "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }

    /** The JVM takes 300 ms longer to exit while the client's selector is waiting. */
    @Override
    public void close() {
        http.shutdownNow();
    }
}
