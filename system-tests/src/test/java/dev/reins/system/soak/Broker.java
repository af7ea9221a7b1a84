package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Reins;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.metadata.storage.Formatter;

/** One node of a KRaft cluster on loopback, run by Kafka's own main class. Its timings are Kafka's defaults. */
final class Broker implements Victim {
    private final int id;
    private final int port;
    private final Path home;
    private final List<String> javaOptions;
    private final Thread atExit = new Thread(this::kill);
    private volatile Process process;
    private boolean closed;

    private Broker(int id, int port, Path home, List<String> javaOptions) {
        this.id = id;
        this.port = port;
        this.home = home;
        this.javaOptions = javaOptions;
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    /** Formats three nodes, and writes a client's settings. */
    static List<Broker> three(Path directory, Path clientFile, List<String> javaOptions) throws Exception {
        int[] ports = freePorts(6);
        String clusterId = Uuid.randomUuid().toString();
        List<Broker> brokers = new ArrayList<>();
        for (int id = 1; id <= 3; id++) {
            Path home = Files.createDirectories(directory.resolve("broker-" + id));
            String logs = home.resolve("log").toString();
            Files.writeString(home.resolve("server.properties"), """
                    process.roles=broker,controller
                    node.id=%d
                    log.dirs=%s
                    listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                    controller.listener.names=CONTROLLER
                    controller.quorum.voters=1@127.0.0.1:%d,2@127.0.0.1:%d,3@127.0.0.1:%d
                    auto.create.topics.enable=false
                    min.insync.replicas=2
                    offsets.topic.num.partitions=3
                    transaction.state.log.num.partitions=3
                    num.network.threads=2
                    num.io.threads=4
                    log.cleaner.dedupe.buffer.size=16777216
                    metric.reporters=
                    """.formatted(
                            id, logs, ports[id - 1], ports[id + 2], ports[3], ports[4], ports[5]));
            brokers.add(formatted(id, clusterId, ports[id - 1], home, javaOptions));
        }
        Files.writeString(
                clientFile,
                "bootstrap.servers=127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d\n".formatted(ports[0], ports[1], ports[2]));
        return brokers;
    }

    /** Formats a cluster of one node, whose listeners are CLIENT and CONTROLLER. */
    static Broker lone(Path directory, int port, int controllerPort, String security) throws Exception {
        Path home = Files.createDirectories(directory.resolve("broker-1"));
        Files.writeString(
                home.resolve("server.properties"),
                security + """
                process.roles=broker,controller
                node.id=1
                log.dirs=%s
                listeners=CLIENT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                inter.broker.listener.name=CLIENT
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%d
                auto.create.topics.enable=false
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                group.initial.rebalance.delay.ms=0
                log.cleaner.dedupe.buffer.size=16777216
                metric.reporters=
                """.formatted(home.resolve("log"), port, controllerPort, controllerPort));
        return formatted(1, Uuid.randomUuid().toString(), port, home, List.of());
    }

    private static Broker formatted(int id, String clusterId, int port, Path home, List<String> javaOptions)
            throws Exception {
        String logs = home.resolve("log").toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(id)
                .setClusterId(clusterId)
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(logs)
                .addDirectory(logs)
                .run();
        var broker = new Broker(id, port, home, javaOptions);
        Files.createDirectories(broker.log().getParent());
        Files.writeString(broker.log(), "");
        return broker;
    }

    /** Below the range of outgoing connections, one of which could take the port of a broker that is down. */
    static int[] freePorts(int count) {
        return new Random()
                .ints(10_000, 20_000)
                .distinct()
                .filter(Broker::isFree)
                .limit(count)
                .toArray();
    }

    private static boolean isFree(int port) {
        try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    @Override
    public String name() {
        return "broker-" + id;
    }

    @Override
    public Process process() {
        return process;
    }

    @Override
    public synchronized void launch() throws IOException {
        assertThat(closed).as("the test is over").isFalse();
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx512m",
                "-Xmn64m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-DREINS_LIBRARY_LOG_LEVEL=INFO"));
        command.addAll(javaOptions);
        command.addAll(List.of(
                "-cp",
                Reins.ROOT.resolve("cli/target/reins.jar").toString(),
                "kafka.Kafka",
                home.resolve("server.properties").toString()));
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
    }

    /** Kafka opens the port once the broker has caught up and is unfenced. */
    @Override
    public boolean isReady() throws IOException {
        try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (ConnectException notYet) {
            return false;
        }
    }

    Path log() {
        return Reins.ROOT.resolve("system-tests/target/server-logs/%s-%s.log"
                .formatted(home.getParent().getFileName(), name()));
    }

    private synchronized void kill() {
        closed = true;
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(atExit);
        kill();
    }
}
