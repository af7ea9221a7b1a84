package dev.reins.sandboxes.daytona;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Single calls to either of Daytona's planes. They block, and any status but 2xx is a {@link DaytonaException}. */
final class Http implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final int MAX_REPLY_BYTES = 16 * 1024 * 1024;
    private static final int MAX_ERROR_BYTES = 64 * 1024;
    private static final int MAX_QUOTED_CHARS = 500;
    /** Each run holds one for its long poll, and must never queue behind another's. */
    private static final int MAX_CONNECTIONS = 4096;
    /** Daytona closes an idle connection after 70. */
    private static final int KEEP_ALIVE_SECONDS = 50;

    private static final int CONNECT_MILLIS = 10_000;

    private final DaytonaAccount account;
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    private final Context context = vertx.getOrCreateContext();
    private final HttpClient client = vertx.createHttpClient(
            new HttpClientOptions().setKeepAliveTimeout(KEEP_ALIVE_SECONDS).setConnectTimeout(CONNECT_MILLIS),
            new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS));

    Http(DaytonaAccount account) {
        this.account = account;
    }

    /** For a path segment or a query value. */
    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** The reply, which is a missing node if it is empty. */
    JsonNode json(HttpMethod method, String url, @Nullable Object body, Duration deadline) throws IOException {
        byte[] reply = bytes(method, url, body, deadline);
        try {
            return JSON.readTree(reply);
        } catch (JacksonException e) {
            throw DaytonaException.unanswered(describe(method, url), "the reply is not JSON");
        }
    }

    byte[] bytes(HttpMethod method, String url, @Nullable Object body, Duration deadline) throws IOException {
        Buffer content = Buffer.buffer(body == null ? new byte[0] : JSON.writeValueAsBytes(body));
        try (InputStream reply = open(
                method,
                url,
                deadline,
                request -> body == null
                        ? request.end()
                        : request.putHeader("Content-Type", "application/json").end(content))) {
            byte[] bytes = reply.readNBytes(MAX_REPLY_BYTES + 1);
            if (bytes.length > MAX_REPLY_BYTES) {
                throw new IOException(
                        "Daytona's reply to %s is over %d bytes".formatted(describe(method, url), MAX_REPLY_BYTES));
            }
            return bytes;
        }
    }

    InputStream download(String url, Duration deadline) throws IOException {
        return open(HttpMethod.GET, url, deadline, HttpClientRequest::end);
    }

    /** As a form in which the path precedes the content. */
    void upload(String url, Path file, String path, Duration deadline) throws IOException {
        String boundary = UUID.randomUUID().toString();
        Buffer head = Buffer.buffer(String.join(
                "\r\n",
                "--" + boundary,
                "Content-Disposition: form-data; name=\"files[0].path\"",
                "",
                path,
                "--" + boundary,
                "Content-Disposition: form-data; name=\"files[0].file\"; filename=\"file\"",
                "Content-Type: application/octet-stream",
                "",
                ""));
        Buffer tail = Buffer.buffer("\r\n--" + boundary + "--\r\n");
        long length = head.length() + Files.size(file) + tail.length();
        try (InputStream reply = open(
                HttpMethod.POST,
                url,
                deadline,
                request -> request.putHeader("Content-Type", "multipart/form-data; boundary=" + boundary)
                        .putHeader("Content-Length", Long.toString(length))
                        .write(head)
                        .compose(_ -> vertx.fileSystem()
                                .open(
                                        file.toString(),
                                        new OpenOptions().setWrite(false).setCreate(false)))
                        .compose(content -> {
                            // A pipe to a request that has failed may wait for ever, and would keep the file open.
                            Future<Void> piped = content.setReadBufferSize(128 * 1024)
                                    .pipe()
                                    .endOnComplete(false)
                                    .to(request);
                            return Future.any(piped, request.response().otherwiseEmpty())
                                    .eventually(content::close)
                                    .compose(_ -> piped.succeeded() ? request.end(tail) : Future.succeededFuture());
                        }))) {
            reply.readNBytes(MAX_ERROR_BYTES);
        }
    }

    private InputStream open(
            HttpMethod method, String url, Duration deadline, Function<HttpClientRequest, Future<Void>> send)
            throws IOException {
        String key = account.key().read();
        if (!key.matches("[!-~]+")) {
            throw new DaytonaException(
                    describe(method, url), 401, "not sent, as the key holds a space or is not ASCII", Duration.ZERO);
        }
        var options = new RequestOptions()
                .setMethod(method)
                .setAbsoluteURI(url)
                .putHeader("Authorization", "Bearer " + key)
                .putHeader("X-Daytona-Source", "reins");
        if (account.organization() != null) {
            options.putHeader("X-Daytona-Organization-ID", account.organization());
        }
        var exchange = new Exchange(context, describe(method, url), deadline);
        exchange.begin(() -> client.request(options), send);
        try {
            Exchange.Head head = exchange.head();
            if (head.status() / 100 == 2) {
                return exchange;
            }
            String said = said(exchange.readNBytes(MAX_ERROR_BYTES)).replace(key, "***");
            throw new DaytonaException(
                    describe(method, url),
                    head.status(),
                    said.substring(0, Math.min(said.length(), MAX_QUOTED_CHARS)),
                    retryAfter(head.headers()));
        } catch (IOException e) {
            exchange.close();
            throw e;
        }
    }

    private static String describe(HttpMethod method, String url) {
        return method + " " + URI.create(url).getRawPath();
    }

    /** Both planes explain in `message`, which may be a list. A proxy's page explains nothing. */
    static String said(byte[] body) throws IOException {
        try {
            JsonNode error = JSON.readTree(body);
            JsonNode message = error.hasNonNull("message") ? error.path("message") : error.path("error");
            return (message.isArray() ? message.toString() : message.asText()).strip();
        } catch (JacksonException e) {
            return "";
        }
    }

    /** The longest of `Retry-After` and each `Retry-After-<bucket>`. */
    static Duration retryAfter(MultiMap headers) {
        return Duration.ofSeconds(headers.entries().stream()
                .filter(header -> header.getKey().toLowerCase(Locale.ROOT).startsWith("retry-after"))
                .map(Map.Entry::getValue)
                .filter(value -> value.matches("\\d{1,6}"))
                .mapToLong(Long::parseLong)
                .max()
                .orElse(0));
    }

    @Override
    public void close() {
        vertx.close();
    }
}
