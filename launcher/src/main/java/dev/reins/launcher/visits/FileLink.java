package dev.reins.launcher.visits;

import static java.util.Objects.requireNonNull;

import dev.reins.launcher.artifacts.SecretGuard;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.Visitor;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.UrlText;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Sends one file, as it is when asked for, and no faster than the viewer takes it. There are no ranges, by which a secret
 * could be had in pieces.
 *
 * @param secrets gives those that count now, as a later run of the thread may have brought more
 * @param shown whether it is a PDF for the browser to show, and not a download
 */
record FileLink(
        String tenant,
        Visitor visitor,
        String path,
        String name,
        boolean shown,
        Callable<Masker> secrets,
        Allowance downloads)
        implements Links.Target {
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final Duration STALL_PATIENCE = Duration.ofMinutes(2);

    @Override
    public void handle(HttpServerRequest request) {
        if (!List.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.method())) {
            throw new Refusal(ErrorCode.METHOD_NOT_ALLOWED, "A file's link takes GET and HEAD.");
        }
        downloads.take(tenant);
        Context context = requireNonNull(Vertx.currentContext());
        // Reading from a program would hold a virtual thread's carrier.
        Thread.ofPlatform().daemon().name("reins-download").start(() -> {
            Masker masker = Masker.NONE;
            try {
                masker = secrets.call();
                send(request, masker);
            } catch (Exception e) {
                Refusal refusal = Failures.explain(e, masker);
                context.runOnContext(_ -> Failures.send(request, refusal));
            } finally {
                downloads.giveBack(tenant);
            }
        });
    }

    private void send(HttpServerRequest request, Masker masker) throws IOException, InterruptedException {
        HttpServerResponse response = request.response();
        try (Download download = visitor.read(path, PATIENCE)) {
            InputStream content = new SecretGuard(download, masker);
            // Before the head, so that a small file with a secret gets a refusal that can be read.
            byte[] piece = content.readNBytes(SecretGuard.PIECE_BYTES);
            response.headers().addAll(headers()).set("Content-Length", Long.toString(download.size()));
            while (piece.length > 0 && request.method().equals(HttpMethod.GET)) {
                await(response.write(Buffer.buffer(piece)));
                piece = content.readNBytes(SecretGuard.PIECE_BYTES);
            }
            response.end();
        }
    }

    private Map<String, String> headers() {
        return Map.of(
                "Content-Type",
                shown ? "application/pdf" : "application/octet-stream",
                "Content-Disposition",
                "%s; filename*=UTF-8''%s".formatted(shown ? "inline" : "attachment", UrlText.escape(name)),
                "X-Content-Type-Options",
                "nosniff",
                // A sandboxed document may use no plugin, and a browser's PDF viewer counts as one.
                "Content-Security-Policy",
                shown ? "script-src 'none'" : "sandbox; default-src 'none'",
                "Referrer-Policy",
                "no-referrer",
                "Cache-Control",
                "no-store");
    }

    private static void await(io.vertx.core.Future<Void> write) throws IOException, InterruptedException {
        try {
            write.toCompletionStage().toCompletableFuture().get(STALL_PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("The viewer has stopped reading.", e);
        }
    }
}
