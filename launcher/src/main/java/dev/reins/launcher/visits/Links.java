package dev.reins.launcher.visits;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.UrlText;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The signed URLs that are alive, and the answer to a request for any other. They end with the process. */
final class Links implements Handler<HttpServerRequest> {
    private static final Pattern FILE_PATH = Pattern.compile("/files/([^/]*)/[^/]*");
    private static final int MAX_LINKS = 500;

    private final Vertx vertx;
    private final VisitSettings settings;
    private final Signer signer = new Signer();
    private final Allowance allowance = new Allowance(MAX_LINKS, "unexpired links");
    private final Map<String, Target> services = new ConcurrentHashMap<>();
    private final Map<String, Target> files = new ConcurrentHashMap<>();

    /** What a link leads to. */
    interface Target extends Handler<HttpServerRequest> {
        /** The link has expired. */
        default void close() {}
    }

    record Signed(String url, Instant expiry) {}

    Links(Vertx vertx, VisitSettings settings) {
        this.vertx = vertx;
        this.settings = settings;
    }

    Signed toService(String tenant, Target service, String path) {
        return add(tenant, services, service, settings.life(), token -> settings.serviceOrigin(token) + path);
    }

    Signed toFile(String tenant, Target file, String name) {
        return add(
                tenant,
                files,
                file,
                settings.fileLife(),
                token -> "%s/files/%s/%s".formatted(settings.url(), token, UrlText.escape(name)));
    }

    private Signed add(
            String tenant, Map<String, Target> table, Target target, Duration life, UnaryOperator<String> url) {
        try {
            allowance.take(tenant);
        } catch (Refusal tooMany) {
            target.close();
            throw tooMany;
        }
        Instant now = Instant.now();
        Instant expiry = now.plus(life).plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
        String token = signer.sign(expiry);
        table.put(token, target);
        vertx.setTimer(Duration.between(now, expiry).toMillis() + 1, _ -> {
            table.remove(token);
            allowance.giveBack(tenant);
            target.close();
        });
        return new Signed(url.apply(token), expiry);
    }

    @Override
    public void handle(HttpServerRequest request) {
        try {
            targetOf(request).handle(request);
        } catch (Refusal refusal) {
            Failures.send(request, refusal);
        }
    }

    private Target targetOf(HttpServerRequest request) {
        Optional<String> label = Optional.ofNullable(request.authority()).flatMap(it -> settings.labelOf(it.host()));
        Matcher file = FILE_PATH.matcher(String.valueOf(request.path()));
        if (label.isPresent()) {
            return find(services, label.get());
        } else if (file.matches()) {
            return find(files, file.group(1));
        }
        throw new Refusal(ErrorCode.NOT_FOUND, "This server only follows the links that Reins's API gives out.");
    }

    private Target find(Map<String, Target> table, String token) {
        Signer.Verdict verdict = signer.judge(token, Instant.now());
        Target target = verdict == Signer.Verdict.VALID ? table.get(token) : null;
        if (target == null) {
            throw new Refusal(
                    ErrorCode.FORBIDDEN,
                    verdict == Signer.Verdict.EXPIRED
                            ? "This link has expired. Ask for a new one."
                            : "This link was altered, or its launcher has been restarted. Ask for a new one.");
        }
        return target;
    }

    void close() {
        services.values().forEach(Target::close);
    }
}
