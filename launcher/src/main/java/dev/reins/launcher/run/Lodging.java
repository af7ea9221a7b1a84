package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where a run works: chooses its sandbox, enters it, and lets go of it. */
record Lodging(RunKey key, Assignment assignment, Services services, Wishes wishes) {
    private static final Logger LOG = LoggerFactory.getLogger(Lodging.class);
    private static final Duration TEARDOWN_PATIENCE = Duration.ofSeconds(30);

    /** Ahead of the choice of a snapshot, whose name depends on the image. */
    void fetchImage(SandboxProvider provider, RunLog log) throws IOException, InterruptedException {
        if (provider.abilities().images() && assignment.lineage().heritage() == null) {
            SandboxSpec spec = spec(provider, succession(log));
            inSetup(
                    log,
                    "Preparing the image",
                    () -> provider.snapshots().orElseThrow().base(spec));
        }
    }

    Sandbox enter(SandboxProvider provider, RunLog log, Masker masker) throws IOException, InterruptedException {
        Progress progress = log.progress();
        if (progress.place().isEmpty()) {
            choosePlace(provider, log, masker);
        }
        log.confirm();
        String place = progress.place().orElseThrow();
        Steps.Chore<Sandbox> find = () -> provider.find(place, token()).orElseThrow(() -> lost("it was removed"));
        if (progress.touchedSandbox()) {
            // Even a cancelled run needs it then, to end its job and save its work.
            return find.run();
        }
        List<Destination> firewall = new RunNetwork(assignment.request(), provider)
                .firewall(progress.agent().harness(), services.settings().models());
        SandboxSpec usual = spec(provider, succession(log))
                .withWarm(progress.warmFrom().orElse(null))
                .withFirewall(firewall);
        SandboxSpec spec = progress.base()
                .map(base -> usual.orFrom(base, provider.abilities()))
                .orElse(usual);
        boolean kept = succession(log).keepsSandbox();
        return inSetup(log, null, () -> {
            Sandbox sandbox = kept ? find.run() : provider.create(place, token(), spec);
            if (firewall != null || kept) {
                provider.setFirewall(place, firewall);
            }
            return sandbox;
        });
    }

    /** A provider may take minutes to pull an image or start a sandbox, in which a cancel must be heard. */
    <T> T inSetup(RunLog log, @Nullable String detail, Steps.Chore<T> chore) throws IOException, InterruptedException {
        return new Chores(log, wishes)
                .await(
                        detail,
                        Deadline.setup(assignment.request(), log.progress().startedAt()),
                        chore);
    }

    SandboxSpec spec(SandboxProvider provider, Succession succession) {
        boolean stored = succession.isThreaded() && provider.volumes().isPresent();
        return new SandboxSpec(
                succession.image(),
                succession.snapshot(),
                null,
                stored ? succession.store(services.sandboxNames().of(key)) : null);
    }

    FencingToken token() {
        return new FencingToken(assignment.lineage().turn(), assignment.epoch());
    }

    private void choosePlace(SandboxProvider provider, RunLog log, Masker masker)
            throws IOException, InterruptedException {
        Succession succession = succession(log);
        Heritage heritage = assignment.lineage().heritage();
        String kept = heritage == null ? null : heritage.place();
        boolean archived = succession.archive().isPresent();
        // With an archive the thread goes on whatever has become of its sandbox, which may not even start.
        boolean found = !archived && kept != null && look(kept, log).isPresent();
        if (found || archived) {
            succession.checkCanContinue(requireNonNull(heritage), provider.name());
        } else {
            succession.checkCanStartAfresh();
        }
        if (heritage != null && kept != null && provider.upkeep().isPresent()) {
            new Replacement(this, heritage, log, masker).place();
        }
        if (log.progress().place().isEmpty()) {
            log.note(Note.Placed.at(found ? requireNonNull(kept) : ownPlace()));
        }
    }

    Optional<Sandbox> look(String place, RunLog log) throws IOException, InterruptedException {
        return inSetup(log, null, () -> provider().find(place, token()));
    }

    String ownPlace() {
        return provider().placeFor(services.sandboxNames().of(key));
    }

    JobNames jobNames() {
        return new JobNames(assignment.lineage().turn());
    }

    /** The journal has all that they hold. */
    void discardSpools(String place) {
        try {
            Optional<Sandbox> sandbox = provider().find(place, token());
            if (sandbox.isPresent()) {
                sandbox.get().discardSpools(jobNames()::isOfThisTurnOrEarlier);
            }
        } catch (IOException e) {
            LOG.warn("The spools of run {} are left to its thread's next turn: {}", key, e.toString());
        }
    }

    void tearDown(String place) throws InterruptedException {
        SandboxProvider provider = provider();
        var removal = new FutureTask<>(() -> {
            provider.destroy(place);
            return place;
        });
        // Removing large files would hold a virtual thread's carrier.
        Thread.ofPlatform().daemon().start(LogContext.inherited(removal));
        try {
            removal.get(TEARDOWN_PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("The sandbox of run {} is left to the reaper: {}", key, e.toString());
            services.retryTeardown().accept(provider, place);
        }
    }

    /** A run's sandbox is its thread's or its own. */
    void releaseSandbox() {
        Heritage heritage = assignment.lineage().heritage();
        for (SandboxProvider provider : services.settings().providers()) {
            services.sandboxNames().allOf(key).forEach(name -> provider.release(provider.placeFor(name), token()));
            if (heritage != null && heritage.place() != null) {
                provider.release(heritage.place(), token());
            }
        }
    }

    SandboxProvider provider() {
        return services.settings().providers().stream()
                .filter(provider -> provider.name().equals(assignment.provider()))
                .findFirst()
                .orElseThrow();
    }

    private static Refusal lost(String why) {
        return new Refusal(
                ErrorCode.SANDBOX_LOST,
                "The run's sandbox is gone: %s. Submit the run again with a new runId.".formatted(why));
    }

    Succession succession(RunLog log) {
        return new Succession(key, assignment.request(), assignment.lineage(), log.progress());
    }
}
