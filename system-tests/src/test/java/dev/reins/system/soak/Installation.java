package dev.reins.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Kafka and each of Reins's roles, in processes of their own. */
final class Installation implements AutoCloseable {
    /** For a recovery, in which several of Kafka's own timeouts may follow one another. */
    static final Duration PATIENCE = Duration.ofMinutes(3);

    private final String name;
    private final Path directory;
    private final String classArchive;
    private final List<Victim> brokers = new ArrayList<>();
    private final List<Victim.Role> roles = new ArrayList<>();
    private final AtomicInteger refusedStarts = new AtomicInteger();
    private Path clientFile;

    /** @param name begins the names of its logs */
    Installation(String name, Path scratch) throws IOException, InterruptedException {
        this.name = name;
        directory = Files.createDirectories(scratch.resolve(name));
        // Restarts are most of a soak's work, and an archive of the classes that a server loads halves it.
        Path archive = directory.resolve("classes.jsa");
        try (var rehearsal = new Reins(name + "-rehearsal")
                .javaOptions("-XX:ArchiveClassesAtExit=" + archive + " -Xlog:cds*=off")
                .start()) {
            rehearsal.api().output(Request.shell("echo"));
            rehearsal.stop();
        }
        classArchive = "-XX:SharedArchiveFile=" + archive;
    }

    static ConditionFactory patiently() {
        return Reins.eventually().atMost(PATIENCE).pollInterval(Duration.ofMillis(250));
    }

    /** Lets a fault last, or paces faults. Nothing is awaited by it. */
    static void letPass(Duration time) {
        Instant end = Instant.now().plus(time);
        Reins.eventually().atMost(time.plus(PATIENCE)).until(() -> Instant.now().isAfter(end));
    }

    void startThreeBrokers() throws Exception {
        clientFile = directory.resolve("client.properties");
        brokers.addAll(Broker.three(directory, clientFile, List.of(classArchive)));
        start(brokers);
    }

    void startEmbeddedBroker() throws IOException {
        var reins = new Reins(name + "-kafka").roles("kafka").javaOptions(classArchive);
        brokers.add(new Victim.Role("kafka", reins));
        start(brokers);
        clientFile = Path.of(reins.info().path("kafka").asText());
    }

    /** To be configured further, and then started by {@link #startRoles}. */
    Reins add(String role) throws IOException {
        String member = role + "-" + (all(role).size() + 1);
        var reins = new Reins(name + "-" + member)
                .roles(role)
                .joining(clientFile)
                .javaOptions(classArchive + " -Xms48m -Xmn24m -Xmx256m")
                .env("REINS_LIBRARY_LOG_LEVEL", "WARN");
        roles.add(new Victim.Role(member, reins));
        return reins;
    }

    void startRoles() throws IOException {
        start(roles);
    }

    private void start(List<? extends Victim> victims) throws IOException {
        for (Victim victim : victims) {
            victim.launch();
        }
        victims.forEach(this::awaitReady);
    }

    /** A server refuses to start while Kafka is down, and is then started again. */
    void awaitReady(Victim victim) {
        patiently().alias(victim.name() + " is ready").until(() -> {
            if (victim.process().isAlive()) {
                return victim.isReady();
            }
            refusedStarts.incrementAndGet();
            victim.launch();
            return false;
        });
    }

    static void assertAlive(Victim victim) {
        assertThat(victim.process().isAlive())
                .as("%s has not died by itself", victim.name())
                .isTrue();
    }

    int refusedStarts() {
        return refusedStarts.get();
    }

    Path clientFile() {
        return clientFile;
    }

    List<Victim> brokers() {
        return brokers;
    }

    List<Victim.Role> all(String role) {
        return roles.stream().filter(member -> member.name().startsWith(role)).toList();
    }

    List<Victim> everyone() {
        return Stream.<Victim>concat(roles.stream(), brokers.stream()).toList();
    }

    List<Path> sandboxes() throws IOException {
        List<Path> sandboxes = new ArrayList<>();
        for (Victim.Role launcher : all("launcher")) {
            sandboxes.addAll(launcher.reins().sandboxes());
        }
        return sandboxes;
    }

    void awaitNothingLeft() {
        List<String> roots = all("launcher").stream()
                .map(launcher -> launcher.reins().data().resolve("sandboxes").toString())
                .toList();
        patiently().untilAsserted(() -> {
            assertThat(sandboxes()).as("sandboxes left").isEmpty();
            assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
                    .as("processes left")
                    .noneMatch(line -> roots.stream().anyMatch(line::contains));
        });
    }

    @Override
    public void close() throws IOException {
        // All at once, so that no launcher takes over what another's clean-up is removing.
        everyone().stream().map(Victim::process).filter(Objects::nonNull).forEach(Process::destroyForcibly);
        for (Victim victim : everyone()) {
            victim.close();
        }
    }
}
