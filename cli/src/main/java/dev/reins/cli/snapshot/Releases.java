package dev.reins.cli.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.reins.cli.server.Config;
import dev.reins.cli.server.DaytonaSection;
import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.DaytonaSettings;
import dev.reins.sandboxes.docker.EngineImages;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps of an image's life, for one provider. */
record Releases(Workshop workshop, Shelf shelf) implements AutoCloseable {
    static Releases open(
            Config config, Config.ProviderName provider, Map<String, String> environment, Progress progress) {
        var workshop = new Workshop(new EngineImages(config.providers().docker()), config.release(), progress);
        if (provider == Config.ProviderName.DOCKER) {
            return new Releases(
                    workshop,
                    new DockerShelf(workshop, config.providers().docker().image()));
        }
        DaytonaSection daytona = config.providers().daytona();
        DaytonaSettings usual = DaytonaSettings.DEFAULT;
        var client = new DaytonaClient(daytona.account(config.secrets(), environment), Duration.ofMinutes(1));
        return new Releases(
                workshop,
                new DaytonaShelf(
                        workshop,
                        new DaytonaCatalog(client, config.release().daytona()),
                        requireNonNullElse(daytona.snapshot(), usual.snapshot()),
                        requireNonNullElse(daytona.volume(), usual.volume())));
    }

    /** With or without its repository. */
    ReleaseName name(String text) {
        return parse(text)
                .orElseThrow(() -> new Refusal(
                        ErrorCode.INVALID_REQUEST,
                        "'%s' is not the name of a release, which is %sPREFIX-COMMIT-RUN. Give one that `reins snapshot list` shows."
                                .formatted(text, shelf.qualifier())));
    }

    /** Empty if what is configured is no release. */
    Optional<ReleaseName> current() {
        return parse(shelf.configured()).filter(name -> reference(name).equals(shelf.configured()));
    }

    /** As the configuration has it. */
    String reference(ReleaseName name) {
        return shelf.qualifier() + name;
    }

    ReleaseName publish(Checkout checkout, String runId) throws IOException, InterruptedException {
        ReleaseSection release = workshop.release();
        List<String> faults = new ArrayList<>(ImageInputs.unpinned(checkout.folder()));
        faults.addAll(checkout.faultsForBuilding(release.branch()));
        Blocked.unlessEmpty(faults, "Nothing was built:");
        var name = new ReleaseName(release.prefix(), checkout.head(), runId);
        shelf.requireFree(name);
        try (Workshop.Candidate candidate = workshop.build(checkout.folder(), name)) {
            workshop.scan(checkout, candidate);
            workshop.smokeTest(candidate);
            shelf.publish(name, candidate.image());
        }
        return name;
    }

    /** @param rolledBack exempts it from being built of the inputs at HEAD, and from nothing else */
    void preflight(Checkout checkout, ReleaseName name, boolean rolledBack) throws IOException, InterruptedException {
        workshop.progress().step("Checking " + name);
        List<String> faults = new ArrayList<>(shelf.faults(name));
        checkout.foreignness(name).ifPresent(faults::add);
        if (!rolledBack && checkout.descends("HEAD", name.commit())) {
            checkout.staleness(name).ifPresent(faults::add);
        }
        Blocked.unlessEmpty(faults, name + " fails the preflight:");
    }

    void promote(Checkout checkout, ReleaseName name, Path config) throws IOException, InterruptedException {
        preflight(checkout, name, false);
        ConfigFile.set(config, shelf.field(), reference(name));
    }

    void rollBack(Checkout checkout, ReleaseName name, Path config) throws IOException, InterruptedException {
        List<String> faults =
                new ArrayList<>(checkout.foreignness(name).stream().toList());
        ReleaseName current = current().orElse(null);
        if (current != null
                && !current.commit().equals(name.commit())
                && checkout.descends(name.commit(), current.commit())) {
            faults.add("It is newer than %s, which is configured. Use `reins snapshot promote`.".formatted(current));
        }
        Blocked.unlessEmpty(faults, name + " is nothing to go back to:");
        shelf.revive(name);
        preflight(checkout, name, true);
        ConfigFile.set(config, shelf.field(), reference(name));
    }

    private Optional<ReleaseName> parse(String text) {
        return ReleaseName.parse(
                text.startsWith(shelf.qualifier())
                        ? text.substring(shelf.qualifier().length())
                        : text);
    }

    @Override
    public void close() {
        shelf.close();
        workshop.engine().close();
    }
}
