package dev.reins.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.reins.artifacts.ArtifactStore;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One of a finished run's artifacts. Its path is only looked up in the run's list, and never reaches the store. */
final class ArtifactRoute {

    private final RunBoard board;
    private final ArtifactStore store;

    ArtifactRoute(RunBoard board, ArtifactStore store) {
        this.board = board;
        this.store = store;
    }

    void mount(Router router) {
        router.route("/v1/runs/:id/artifacts/*")
                .method(HttpMethod.GET)
                .method(HttpMethod.HEAD)
                .handler(this::handle);
    }

    private void handle(RoutingContext request) {
        var _ = new Parameters(request);
        RunKey key = Access.run(request);
        String path = Parameters.pathUnder("artifacts", request);
        board.find(key)
                .compose(state -> state.run().status().isFinal()
                        ? Future.succeededFuture(state)
                        : board.latest(key).map(latest -> latest.orElseThrow(() -> Refusal.noSuchRun(key))))
                .map(state -> named(state.run(), path))
                .onSuccess(artifact -> send(request, key, artifact))
                .onFailure(request::fail);
    }

    private static Artifact named(Run run, String path) {
        if (!run.status().isFinal()) {
            throw Refusal.noArtifactsYet(run);
        }
        return run.artifacts().stream()
                .filter(artifact -> artifact.path().equals(path))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        ErrorCode.NOT_FOUND,
                        "Run %s has no such artifact. The run's `artifacts` lists them; percent-encode each name in the path."
                                .formatted(run.runId())));
    }

    private void send(RoutingContext request, RunKey key, Artifact artifact) {
        String tag = '"' + artifact.sha256() + '"';
        Map<String, String> headers =
                new HashMap<>(Map.of("ETag", tag, "Accept-Ranges", "bytes", "Cache-Control", "private, no-cache"));
        String known = header(request, "If-None-Match", "");
        if (known.contains(tag) || known.equals("*")) {
            request.response().headers().addAll(headers);
            request.response().setStatusCode(304).end();
            return;
        }
        Optional<ByteRange> part = ByteRange.parse(header(request, "Range", ""), artifact.size())
                .filter(_ -> header(request, "If-Range", tag).equals(tag));
        if (part.isPresent() && part.get().length() == 0) {
            request.response().putHeader("Content-Range", part.get().contentRange(artifact.size()));
            request.fail(new Refusal(
                    ErrorCode.POSITION_PAST_END,
                    "The artifact has %d bytes, and the range has none of them.".formatted(artifact.size())));
            return;
        }
        ByteRange range = part.orElse(new ByteRange(0, artifact.size()));
        headers.putAll(ArtifactHeaders.of(artifact.path()));
        headers.put("Content-Length", Long.toString(range.length()));
        part.ifPresent(it -> headers.put("Content-Range", it.contentRange(artifact.size())));
        new Pump(request, part.isPresent() ? 206 : 200, headers)
                .start(
                        () -> open(key, artifact, range.offset()),
                        request.request().method().equals(HttpMethod.HEAD) ? 0 : range.length());
    }

    private InputStream open(RunKey key, Artifact artifact, long offset) {
        try {
            return store.open(key, artifact, offset)
                    .orElseThrow(() -> new Refusal(
                            ErrorCode.ARTIFACT_MISSING,
                            "The artifact was kept, but is not in this gateway's store, %s. Give launchers, projectors and gateways the same store under `artifacts` in their configuration."
                                    .formatted(store)));
        } catch (IOException e) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The artifact cannot be read from %s: %s. Try again shortly.".formatted(store, e));
        }
    }

    private static String header(RoutingContext request, String name, String otherwise) {
        return requireNonNullElse(request.request().getHeader(name), otherwise);
    }
}
