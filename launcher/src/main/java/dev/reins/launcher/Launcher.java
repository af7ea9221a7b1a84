package dev.reins.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.harnesses.Harnesses;
import dev.reins.journal.JournalReader;
import dev.reins.journal.JournalWriter;
import dev.reins.journal.TopicFollower;
import dev.reins.launcher.holder.KeyHolders;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.run.LauncherMetrics;
import dev.reins.launcher.run.Offers;
import dev.reins.launcher.run.RunDriver;
import dev.reins.launcher.run.Services;
import dev.reins.launcher.snapshots.SnapshotKeeper;
import dev.reins.launcher.visits.Stay;
import dev.reins.launcher.visits.Visits;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage.Heartbeat;
import dev.reins.schemas.LauncherMessage.Outcome;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The launcher role: keeps one driver for each run assigned to this boot, and reports to the scheduler. */
public final class Launcher extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(Launcher.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration LONGEST_SILENCE = HEARTBEAT.multipliedBy(4);
    private static final Duration LAST_WORD_PATIENCE = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final Services services;
    private final Profile profile;
    private final ProviderProblems problems;
    private final Producer<byte[], byte[]> heartbeats;
    private final TopicFollower assignments;
    private final Reaper reaper;
    private final Visits visits;
    /** Changed on the event loop alone. */
    private final Map<RunKey, Owned> owned = new ConcurrentHashMap<>();

    private boolean beating;
    private boolean beatAgain;
    private volatile long heardNanos;

    private static final class Owned {
        final Assignment assignment;
        final RunDriver driver;
        /** Set once the driver is done. */
        @Nullable
        Report report;

        Owned(Assignment assignment, RunDriver driver) {
            this.assignment = assignment;
            this.driver = driver;
        }
    }

    /** Blocks, as it tries out the providers and asks Kafka for offsets. */
    public Launcher(Cluster cluster, LauncherSettings settings) {
        this.cluster = cluster;
        SandboxNames names = SandboxNames.of(cluster);
        reaper = new Reaper(cluster, settings.providers(), names);
        services = new Services(
                settings,
                names,
                reaper::retry,
                new JournalWriter(cluster),
                new JournalReader(cluster),
                new PinCache(settings.cacheDirectory()),
                new SnapshotKeeper(settings.providers(), names.prefix(), settings.snapshots()),
                new KeyHolders(settings.keyHolderDirectory()));
        problems = new ProviderProblems(settings.providers());
        Harnesses.all()
                .forEach(harness -> harness.pin()
                        .flatMap(services.pins()::obstacle)
                        .ifPresent(obstacle ->
                                LOG.warn("Runs of the {} harness will fail. {}", harness.name(), obstacle)));
        Map<String, String> sites = new HashMap<>();
        settings.providers().forEach(provider -> provider.site().ifPresent(site -> sites.put(provider.name(), site)));
        profile = new Profile(
                settings.launcherId(),
                UUID.randomUUID().toString(),
                hostId(settings.launcherId()),
                settings.pool(),
                settings.slots(),
                settings.providers().stream().map(SandboxProvider::name).toList(),
                problems.now(),
                sites,
                settings.providers().stream()
                        .collect(Collectors.toMap(
                                SandboxProvider::name, provider -> Offers.of(provider, settings.models()))));
        LauncherMetrics.SLOTS.set(settings.slots());
        heartbeats = cluster.producer("heartbeats", Map.of());
        visits = new Visits(cluster, settings, profile.bootId(), heartbeats, this::stays);
        // From the end: nothing can have been assigned to this boot before its first heartbeat.
        assignments = new TopicFollower(
                cluster,
                "assignments",
                TopicFollower.fromEnd(cluster, Topic.ASSIGNMENTS),
                (_, records) -> records.forEach(this::onRecord));
    }

    @Override
    public Future<?> start() {
        return context.executeBlocking(() -> {
                    assignments.start();
                    reaper.start();
                    services.snapshots().start();
                    return cluster.partitions(Topic.JOURNAL);
                })
                .compose(_ -> vertx.deployVerticle(visits))
                .compose(_ -> send(false))
                .onSuccess(_ -> vertx.setPeriodic(HEARTBEAT.toMillis(), _ -> beat()));
    }

    /** Why a run given to it now would not start, if it would not. Blocks, as it asks the providers. */
    public Optional<String> problem() throws IOException {
        Duration silence = Duration.ofNanos(System.nanoTime() - heardNanos);
        Map<String, String> unwell = problems.now();
        if (silence.compareTo(LONGEST_SILENCE) > 0) {
            return Optional.of("No heartbeat has been stored for %d s.".formatted(silence.toSeconds()));
        } else if (!unwell.isEmpty()) {
            return Optional.of(String.join(" ", unwell.values()));
        }
        for (SandboxProvider provider : services.settings().providers()) {
            // Far cheaper than a probe, and it fails if the provider is out of reach.
            provider.list(services.sandboxNames().prefix());
        }
        return Optional.empty();
    }

    private void onRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            if (Heritage.isKey(record.key())) {
                return;
            }
            RunKey run = RunKey.parse(record.key());
            Assignment assignment = record.value() == null ? null : Json.read(record.value(), Assignment.class);
            context.runOnContext(_ -> reconcile(run, assignment));
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the scheduler did not write", record.offset(), record.topic());
        }
    }

    private void reconcile(RunKey run, @Nullable Assignment assignment) {
        Owned current = owned.get(run);
        if (current != null && assignment != null && assignment.epoch() == current.assignment.epoch()) {
            current.driver.update(assignment);
            return;
        }
        if (current != null) {
            owned.remove(run);
            current.driver.abandon();
        }
        if (assignment != null && profile.bootId().equals(assignment.bootId())) {

            var driver = new RunDriver(
                    run,
                    assignment,
                    services,
                    () -> stillOwns(run, assignment.epoch()),
                    report -> context.runOnContext(_ -> onOver(report)));
            owned.put(run, new Owned(assignment, driver));
            driver.start();
        }
    }

    /** The event loop has had every assignment that was read before the question is put to it. */
    private boolean stillOwns(RunKey run, long epoch) {
        return Cluster.await(assignments
                .catchUp()
                .thenApplyAsync(_ -> find(run, epoch).isPresent(), task -> context.runOnContext(_ -> task.run())));
    }

    private Map<RunKey, Stay> stays() {
        Map<RunKey, Stay> stays = new HashMap<>();
        owned.forEach((key, run) -> run.driver.stay().ifPresent(stay -> stays.put(key, stay)));
        return stays;
    }

    private Optional<Owned> find(RunKey run, long epoch) {
        return Optional.ofNullable(owned.get(run)).filter(it -> it.assignment.epoch() == epoch);
    }

    private void onOver(Report report) {
        find(report.run(), report.epoch()).ifPresent(run -> {
            run.report = report;
            // A free slot is reported at once. A release waits for the next beat, which paces the retries.
            if (report.outcome() != Outcome.RELEASED) {
                beat();
            }
        });
    }

    /** One at a time, so that heartbeats do not pile up while Kafka is down. */
    private void beat() {
        if (beating) {
            beatAgain = true;
            return;
        }
        beating = true;
        beatAgain = false;
        send(false).onComplete(sent -> {
            beating = false;
            if (sent.failed()) {
                LOG.warn("A heartbeat was not stored: {}", sent.cause().toString());
            } else if (beatAgain) {
                beat();
            }
        });
    }

    private Future<?> send(boolean leaving) {
        List<Report> reports = owned.values().stream()
                .flatMap(run -> Stream.ofNullable(run.report))
                .toList();
        LauncherMetrics.RUNS.set(owned.size() - reports.size());
        byte[] heartbeat = Json.bytes(new Heartbeat(profile.withProblems(problems.now()), reports, leaving));
        // Not on a virtual thread: busy runs may hold every carrier for longer than a lease.
        return context.executeBlocking(
                        () -> heartbeats
                                .send(new ProducerRecord<>(cluster.name(Topic.LAUNCHERS), heartbeat))
                                .get(),
                        false)
                .onSuccess(_ -> heardNanos = System.nanoTime());
    }

    /** Agents work on. The scheduler hands their runs to a launcher that can reach them, or to this one's next boot. */
    @Override
    public Future<?> stop() {
        assignments.close();
        reaper.close();
        services.snapshots().close();
        problems.close();
        beating = true;
        owned.values().forEach(run -> run.driver.abandon());

        return send(true)
                .timeout(LAST_WORD_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .transform(_ -> context.executeBlocking(() -> {
                    heartbeats.close(Duration.ZERO);
                    services.writer().close();
                    services.reader().close();
                    services.settings().providers().forEach(SandboxProvider::close);
                    services.keyHolders().stopIdle();
                    return true;
                }));
    }

    /** The machine's id and name: containers may share the one, and machines the other. macOS has neither file. */
    private static String hostId(String launcherId) {
        var id = new StringBuilder();
        for (Path file : List.of(Path.of("/etc/machine-id"), Path.of("/proc/sys/kernel/hostname"))) {
            try {
                id.append(Files.readString(file));
            } catch (IOException _) {
                // Not every system has both.
            }
        }
        return id.isEmpty()
                ? launcherId
                : Sha256.hex(id.toString().getBytes(UTF_8)).substring(0, 16);
    }
}
