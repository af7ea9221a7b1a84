package dev.reins.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.metadata.storage.Formatter;

/** A one-node KRaft cluster in this process. Sandboxes share the host's network, so both listeners need SASL. */
final class EmbeddedBroker implements AutoCloseable {
    private static final String USER = "reins";
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\"";
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaNode node;

    EmbeddedBroker(Path directory, String host, Identity identity) throws IOException {
        if (!Files.exists(directory.resolve("meta.properties"))) {
            format(directory);
        }
        BrokerHistograms.makeCheap();
        node = new KafkaNode(new KafkaConfig(settings(directory, host, identity), false));
    }

    static Properties clientSettings(String host, Identity identity) {
        var client = new Properties();
        client.put("bootstrap.servers", Ports.authority(host, identity.brokerPort()));
        client.put("security.protocol", "SASL_PLAINTEXT");
        client.put("sasl.mechanism", "PLAIN");
        client.put("sasl.jaas.config", LOGIN.formatted(USER, identity.kafkaPassword()) + ";");
        return client;
    }

    private static void format(Path directory) throws IOException {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(1)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName(CONTROLLER)
                    .setMetadataLogDirectory(directory.toString())
                    .addDirectory(directory.toString())
                    .run();
        } catch (Exception e) {
            throw new IOException("Kafka's directory %s could not be formatted".formatted(directory), e);
        }
    }

    private static Properties settings(Path directory, String host, Identity identity) {
        var settings = new Properties();
        String login = LOGIN.formatted(USER, identity.kafkaPassword())
                + " user_%s=\"%s\";".formatted(USER, identity.kafkaPassword());
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("log.dirs", directory.toString());
        settings.put(
                "listeners",
                "CLIENT://%s,CONTROLLER://127.0.0.1:%d"
                        .formatted(Ports.authority(host, identity.brokerPort()), identity.controllerPort()));
        settings.put("controller.quorum.voters", "1@127.0.0.1:" + identity.controllerPort());
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("inter.broker.listener.name", "CLIENT");
        settings.put("listener.security.protocol.map", "CLIENT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT");
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
        settings.put("sasl.mechanism.controller.protocol", "PLAIN");
        settings.put("listener.name.client.plain.sasl.jaas.config", login);
        settings.put("listener.name.controller.plain.sasl.jaas.config", login);
        settings.put("auto.create.topics.enable", "false");

        // With no replica to fall back on, a record is acknowledged only once it is on the disk.
        settings.put("log.flush.interval.messages", "1");
        // One node cannot hold three copies, and fifty partitions each would slow the first start.
        for (String topic : List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            settings.put(topic + ".replication.factor", "1");
            settings.put(topic + ".num.partitions", "1");
        }
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        // After a kill, the broker must wait out its own earlier session, and readers the projector's open transaction.
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("broker.session.timeout.ms", "3000");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
        // These waits help large clusters to batch. Here they only add to the time that a start or a submit takes.
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.coordinator.append.linger.ms", "0");
        settings.put("controller.quorum.append.linger.ms", "0");
        settings.put("add.partitions.to.txn.retry.backoff.ms", "1");
        // The defaults are sized for a machine that runs nothing else.
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "4");
        settings.put("background.threads", "2");
        settings.put("group.coordinator.threads", "1");
        // The controller would flush an empty record twice a second, so that other nodes can measure their lag.
        settings.put("metadata.max.idle.interval.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(32 * 1024 * 1024));
        settings.put("socket.send.buffer.bytes", "-1");
        settings.put("socket.receive.buffer.bytes", "-1");
        settings.put("metric.reporters", "");
        return settings;
    }

    @Override
    public void close() {
        node.close();
    }
}
