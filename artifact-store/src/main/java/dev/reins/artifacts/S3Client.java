package dev.reins.artifacts;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.Text;
import dev.reins.schemas.UrlText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** Single, signed calls to one bucket, in path style. Keys are of characters that need no escape. */
final class S3Client {
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(10);
    private static final Duration CALL_PATIENCE = Duration.ofMinutes(2);
    private static final int MAX_REPLY_BYTES = 4 << 20;
    private static final int MAX_QUOTED_CHARS = 300;
    private static final byte[] NOTHING = {};

    /** Those errors below 500 that another try may not meet. */
    private static final Set<String> PASSING = Set.of("RequestTimeout", "NoSuchUpload", "OperationAborted");

    private final S3Bucket bucket;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_PATIENCE)
            .build();

    S3Client(S3Bucket bucket) {
        this.bucket = bucket;
    }

    S3Reply call(String method, String key, Map<String, String> query) throws IOException {
        return call(method, key, query, NOTHING);
    }

    S3Reply call(String method, String key, Map<String, String> query, byte[] body) throws IOException {
        HttpResponse<byte[]> response = await(http.sendAsync(
                request(method, key, query, body).build(),
                BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_REPLY_BYTES)));
        S3Reply reply = S3Reply.of(response.statusCode(), response.headers(), response.body());
        boolean goneAlready = method.equals("DELETE") && reply.status() == 404;
        if (reply.failed() && !goneAlready) {
            throw failure(reply);
        }
        return reply;
    }

    Optional<InputStream> get(String key, long offset) throws IOException {
        HttpRequest.Builder request = request("GET", key, Map.of(), NOTHING);
        if (offset > 0) {
            request.header("Range", "bytes=" + offset + "-");
        }
        HttpResponse<InputStream> response = await(http.sendAsync(request.build(), BodyHandlers.ofInputStream()));
        if (response.statusCode() == (offset > 0 ? 206 : 200)) {
            return Optional.of(response.body());
        }
        try (InputStream body = response.body()) {
            S3Reply reply = S3Reply.of(response.statusCode(), response.headers(), body.readNBytes(MAX_REPLY_BYTES));
            if (reply.status() == 404) {
                return Optional.empty();
            }
            throw failure(reply);
        }
    }

    private HttpRequest.Builder request(String method, String key, Map<String, String> query, byte[] body) {
        String parameters = new TreeMap<>(query)
                .entrySet().stream()
                        .map(parameter -> parameter.getKey() + "=" + UrlText.escape(parameter.getValue()))
                        .collect(Collectors.joining("&"));
        URI url = bucket.endpoint()
                .resolve("/" + bucket.name() + (key.isEmpty() ? "" : "/" + key)
                        + (query.isEmpty() ? "" : "?" + parameters));
        // The publisher of an array would copy all of it first.
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .method(
                        method,
                        body.length == 0
                                ? BodyPublishers.noBody()
                                : BodyPublishers.fromPublisher(
                                        BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)),
                                        body.length));
        SigV4.headers(bucket, method, url, Sha256.hex(body), Instant.now()).forEach(request::header);
        return request;
    }

    /** Throws a {@link Refusal} itself, if another try would be of no use. */
    private IOException failure(S3Reply reply) {
        String said = "S3 at %s answered %d %s"
                .formatted(
                        bucket.endpoint(),
                        reply.status(),
                        Text.cap(reply.first("Code") + " " + reply.first("Message"), MAX_QUOTED_CHARS))
                .strip();
        if (reply.status() >= 300
                && reply.status() < 500
                && reply.status() != 429
                && !PASSING.contains(reply.first("Code"))) {
            throw new Refusal(
                    ErrorCode.ARTIFACT_FAILED,
                    "%s. Check the bucket, the region and the keys under artifacts.s3 in the configuration."
                            .formatted(said.replaceFirst("\\.$", "")));
        }
        return new IOException(said);
    }

    private <T> T await(Future<T> answer) throws IOException {
        try {
            return answer.get(CALL_PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    "S3 at %s did not answer (%s)"
                            .formatted(bucket.endpoint(), e.getCause() == null ? e : e.getCause()),
                    e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while calling S3");
        } finally {
            answer.cancel(true);
        }
    }
}
