package dev.reins.launcher.visits;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Visitor;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.ServiceNames;
import dev.reins.schemas.Visit;
import io.vertx.core.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;

/** Does in a sandbox what a viewer has asked for. */
record Concierge(Context context, VisitSettings settings, Locator locator, Links links, Allowance downloads) {
    /** A relay outlives its link, so that the link's end is what closes it. */
    private static final Duration MARGIN = Duration.ofSeconds(10);

    Visit.Answer answer(Visit.Ask ask, Locator.Found found) throws IOException {
        return switch (ask.wish()) {
            case Visit.Service(String name) -> linked(ask, service(ask.run().tenant(), name, found));
            case Visit.Path wish -> path(ask, wish, found);
        };
    }

    private Links.Signed service(String tenant, String name, Locator.Found found) throws IOException {
        boolean builtIn = ServiceNames.BUILT_IN.contains(name);
        Errands.Address declared = builtIn ? null : new Errands.Address(declaredPort(name, found), "/");
        if (builtIn && !found.stay().prepared()) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE, "The run's sandbox is being set up. Try again once the run is running.");
        }
        Visitor visitor = found.enter();
        Visitor.Ports ports = visitor.ports();
        Errands.Address address =
                declared != null ? declared : new Errands(visitor, found.stay().masker()).start(name);
        var link = new ServiceLink(
                context,
                ports.open(address.port(), builtIn, settings.life().plus(MARGIN)),
                settings.url().getScheme(),
                builtIn);
        return links.toService(tenant, link, address.path());
    }

    private static int declaredPort(String name, Locator.Found found) {
        Integer port = found.ports() == null ? null : found.ports().get(name);
        if (port == null) {
            throw new Refusal(
                    ErrorCode.NOT_FOUND,
                    "No run under way in this sandbox has a port named %s in `sandbox.ports`. The image's own services are: %s."
                            .formatted(name, String.join(", ", ServiceNames.BUILT_IN)));
        }
        return port;
    }

    private Visit.Answer path(Visit.Ask ask, Visit.Path wish, Locator.Found found) throws IOException {
        Visitor visitor = found.enter();
        var errands = new Errands(visitor, found.stay().masker());
        return switch (errands.look(wish.path())) {
            case Errands.Directory _
            when wish.asPdf() ->
                throw new Refusal(ErrorCode.INVALID_REQUEST, "A directory cannot be shown as a PDF. Name a document.");
            case Errands.Directory directory -> new Visit.Listing(ask.id(), directory.entries(), directory.truncated());
            case Errands.File file -> {
                String own = found.stay()
                        .masker()
                        .mask(wish.path().substring(wish.path().lastIndexOf('/') + 1));
                boolean converts = wish.asPdf() && !own.toLowerCase(Locale.ROOT).endsWith(".pdf");
                String name = converts ? own.replaceFirst("(?<=.)\\.[^.]*$", "") + ".pdf" : own;
                String tenant = ask.run().tenant();
                var link = new FileLink(
                        tenant,
                        visitor,
                        (converts ? errands.convert(file) : file).path(),
                        name,
                        wish.asPdf(),
                        () -> secretsNow(ask, found.stay().place()),
                        downloads);
                yield linked(ask, links.toFile(tenant, link, name));
            }
        };
    }

    private Masker secretsNow(Visit.Ask ask, String place) throws InterruptedException {
        return locator.find(ask.run(), ask.threadId())
                .map(Locator.Found::stay)
                .filter(stay -> stay.place().equals(place))
                .orElseThrow(() -> new Refusal(
                        ErrorCode.NO_SANDBOX,
                        "The run's sandbox is gone, or has passed to another launcher. Ask for a new link."))
                .masker();
    }

    private static Visit.Link linked(Visit.Ask ask, Links.Signed link) {
        return new Visit.Link(ask.id(), link.url(), link.expiry());
    }
}
