package dev.reins.launcher.visits;

import dev.reins.harnesses.Harnesses;
import dev.reins.journal.TopicFollower;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.secrets.ModelKey;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Visitor;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the sandbox that a run's id leads to, if this launcher is one to answer for it. */
final class Locator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Locator.class);
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    /** Longer than a lease, and shorter than a gateway waits for a launcher to take its ask. */
    private static final Duration HANDOVER = Duration.ofSeconds(6);

    private static final Duration LOOK_AGAIN = Duration.ofMillis(200);

    private final LauncherSettings settings;
    private final String bootId;
    private final Supplier<Map<RunKey, Stay>> stays;
    private final Register register = new Register();
    private final TopicFollower follower;
    private final ExecutorService searches = Executors.newVirtualThreadPerTaskExecutor();

    /** @param ports those that the run under way has declared; null if the thread is idle */
    record Found(Stay stay, @Nullable Map<String, Integer> ports) {
        Visitor enter() throws IOException {
            // A run stops its sandbox only for a reason, such as a snapshot.
            return stay.provider()
                    .visit(stay.place(), ports == null)
                    .orElseThrow(
                            () -> new Refusal(
                                    ErrorCode.NO_SANDBOX,
                                    "The run's sandbox is not running, or has been removed. Only a thread keeps one after its run."));
        }
    }

    Locator(Cluster cluster, LauncherSettings settings, String bootId, Supplier<Map<RunKey, Stay>> stays) {
        this.settings = settings;
        this.bootId = bootId;
        this.stays = stays;
        follower = new TopicFollower(
                cluster,
                "locator",
                TopicFollower.fromBeginning(cluster, Topic.ASSIGNMENTS),
                (_, records) -> records.forEach(record -> {
                    try {
                        register.apply(record.key(), record.value());
                    } catch (RuntimeException _) {
                        LOG.debug("Skipping offset {} of {}", record.offset(), record.topic());
                    }
                }));
    }

    void start() {
        follower.begin();
    }

    Optional<Found> find(RunKey run, @Nullable String threadId) throws InterruptedException {
        return find(run, threadId, new CountDownLatch(0));
    }

    /**
     * A run that is changing hands, as just after a restart, is given a moment to settle.
     *
     * @param taken opens once some launcher has taken the ask
     */
    Optional<Found> find(RunKey run, @Nullable String threadId, CountDownLatch taken) throws InterruptedException {
        Instant giveUpAt = Instant.now().plus(HANDOVER);
        while (true) {
            // Before the topic is read, so that a run which ends meanwhile is in one or the other.
            Map<RunKey, Stay> own = stays.get();
            Cluster.await(follower.catchUp());
            Register.Holder holder = register.holder(run, threadId).orElse(null);
            boolean settled = !(holder instanceof Register.Active active)
                    || (active.bootId().equals(bootId) && own.containsKey(active.run()));
            if (settled
                    || Instant.now().isAfter(giveUpAt)
                    || taken.await(LOOK_AGAIN.toMillis(), TimeUnit.MILLISECONDS)) {
                return found(run, holder, own);
            }
        }
    }

    private Optional<Found> found(RunKey run, Register.@Nullable Holder holder, Map<RunKey, Stay> own)
            throws InterruptedException {
        return switch (holder) {
            case null -> Optional.empty();
            case Register.Active active when !active.bootId().equals(bootId) -> Optional.empty();
            case Register.Active active -> {
                Stay stay = own.get(active.run());
                if (stay == null) {
                    throw new Refusal(
                            ErrorCode.UNAVAILABLE,
                            "Run %s is not in its sandbox yet. Try again in a moment."
                                    .formatted(active.run().runId()));
                }
                yield Optional.of(new Found(stay, active.ports()));
            }
            case Register.Idle(String place, Heritage heritage) ->
                providerOf(place)
                        .map(provider ->
                                new Found(new Stay(provider, place, masker(run.tenant(), heritage), true), null));
        };
    }

    /** A thread's record does not name it. All are asked at once, so that one's outage does not hold up the others. */
    private Optional<SandboxProvider> providerOf(String place) throws InterruptedException {
        List<Callable<SandboxProvider>> questions = settings.providers().stream()
                .<Callable<SandboxProvider>>map(provider -> () ->
                        Optional.of(provider).filter(_ -> has(provider, place)).orElseThrow())
                .toList();
        try {
            return Optional.of(searches.invokeAny(questions, PATIENCE.toSeconds(), TimeUnit.SECONDS));
        } catch (ExecutionException | TimeoutException _) {
            return Optional.empty();
        }
    }

    private static boolean has(SandboxProvider provider, String place) {
        try {
            return provider.has(place);
        } catch (IOException e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.warn("The {} provider cannot be asked for a thread's sandbox: {}", provider.name(), e.toString());
            }
            return false;
        }
    }

    /** What a next run of the thread would mask, whichever harness it used. */
    private Masker masker(String tenant, Heritage heritage) {
        Stream<String> named = Stream.concat(
                        heritage.secrets().stream(),
                        Stream.ofNullable(heritage.source()).flatMap(source -> Stream.ofNullable(source.tokenSecret())))
                .flatMap(
                        name -> unlessRefused(() -> Optional.of(settings.vault().forRun(tenant, name))));
        Stream<String> modelKeys = Harnesses.all().stream()
                .flatMap(harness -> unlessRefused(() -> ModelKey.find(harness, settings.models(), settings.vault())
                        .map(ModelKey::value)));
        return new Masker(Stream.concat(named, modelKeys).toList());
    }

    private static Stream<String> unlessRefused(Supplier<Optional<String>> secret) {
        try {
            return secret.get().stream();
        } catch (Refusal withdrawn) {
            return Stream.empty();
        }
    }

    @Override
    public void close() {
        follower.close();
        searches.shutdownNow();
    }
}
