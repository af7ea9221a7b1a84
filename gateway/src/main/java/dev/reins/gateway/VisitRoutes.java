package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.ServiceNames;
import dev.reins.schemas.Visit;
import dev.reins.schemas.WorkspacePath;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A sandbox's services and files. Their content never passes here: a launcher serves it, on an origin of its own. */
record VisitRoutes(RunBoard board, VisitDesk desk, Origins origins) {
    private static final DateTimeFormatter HTTP_DATE = DateTimeFormatter.ofPattern(
                    "EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
            .withZone(ZoneOffset.UTC);

    record SignedUrl(String url, Instant expiresAt) {}

    record Directory(
            @JsonInclude(JsonInclude.Include.ALWAYS) List<Visit.DirectoryEntry> entries, boolean truncated) {}

    void mount(Router router) {
        router.post("/v1/runs/:id/services/:name").handler(this::startService);
        router.get("/v1/runs/:id/files/*").handler(this::readPath);
    }

    private void startService(RoutingContext request) {
        var _ = new Parameters(request);
        String name = requireNonNull(request.pathParam("name")).toLowerCase(Locale.ROOT);
        visit(request, new Visit.Service(ServiceNames.checked("name", name)), false);
    }

    private void readPath(RoutingContext request) {
        var parameters = new Parameters(request, "as", "redirect");
        Optional<String> format = parameters.one("as");
        if (!format.orElse("pdf").equalsIgnoreCase("pdf")) {
            throw Field.invalid("as", "must be pdf, or left out");
        }
        String path = WorkspacePath.relativeOrEmpty("path", Parameters.pathUnder("files", request));
        visit(request, new Visit.Path(path, format.isPresent()), parameters.flag("redirect", true));
    }

    private void visit(RoutingContext request, Visit.Wish wish, boolean redirect) {
        RunKey key = Access.run(request);
        Caller caller = Access.caller(request).orElseThrow();
        board.latest(key)
                .map(found -> found.orElseThrow(() -> Refusal.noSuchRun(key)).run())
                .compose(run -> {
                    checkVisitable(run, caller);
                    return desk.ask(caller, run, wish);
                })
                .map(answer -> answer instanceof Visit.Link link ? checked(link, request) : answer)
                .onSuccess(answer -> send(request, answer, redirect))
                .onFailure(request::fail);
    }

    private static void checkVisitable(Run run, Caller caller) {
        if (run.status() == RunStatus.QUEUED) {
            throw new Refusal(
                    ErrorCode.NO_SANDBOX,
                    "Run %s is queued, and has no sandbox yet. Wait until it starts.".formatted(run.runId()));
        } else if (run.status().isFinal() && run.threadId() == null) {
            throw new Refusal(
                    ErrorCode.NO_SANDBOX,
                    "Run %s has ended, and its sandbox with it. A run with a `threadId` keeps its sandbox, and `artifacts` keeps files."
                            .formatted(run.runId()));
        } else if (run.status().isFinal() && caller.hasRunToken()) {
            throw new Refusal(
                    ErrorCode.FORBIDDEN,
                    "Run %s has ended, and its files now belong to its thread, which a run token may not read. Use the tenant's token."
                            .formatted(run.runId()));
        }
    }

    /** A sandbox's page on the console's origin could read the token that the console keeps. */
    private Visit.Link checked(Visit.Link link, RoutingContext request) {
        if (!origins.isForeign(link.url(), request.request().getHeader("Host"))) {
            throw new Refusal(
                    ErrorCode.INTERNAL,
                    "The launcher's address for services must be an http or https URL, on an origin that is neither the console's nor in `gateway.allowedOrigins`. Correct `services.url` in its configuration.");
        }
        return link;
    }

    private static void send(RoutingContext request, Visit.Answer answer, boolean redirect) {
        request.response().putHeader("Cache-Control", "no-store");
        switch (answer) {
            case Visit.Listing listing ->
                RunRoutes.json(request, 200, new Directory(listing.entries(), listing.truncated()));
            case Visit.Link link -> {
                // From this a client knows how long the URL lasts, however wrong its own clock is.
                request.response().putHeader("Date", HTTP_DATE.format(Instant.now()));
                if (redirect) {
                    request.response().putHeader("Location", link.url());
                }
                RunRoutes.json(request, redirect ? 302 : 200, new SignedUrl(link.url(), link.expiresAt()));
            }
            case Visit.Refused _ -> throw new IllegalStateException("A refusal is a failure");
        }
    }
}
