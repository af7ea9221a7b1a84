package dev.reins.cli.doctor;

import dev.reins.cli.client.Api;
import dev.reins.cli.client.Endpoint;
import dev.reins.cli.server.ClientFiles;
import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.ServerInfo;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import dev.reins.schemas.kafka.TopicSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The server and its Kafka. Neither need be running, and nothing is written to them. */
record ServerChecks(
        DataDirectory data, Config config, @Nullable Path outsideKafka) {
    List<Check> all() {
        return List.of(Check.vital("server", this::server), Check.vital("kafka", this::kafka));
    }

    /** A listing takes the token, the gateway and its view of Kafka. */
    static Finding gateway(Endpoint endpoint) throws InterruptedException {
        try (var api = new Api(() -> endpoint)) {
            api.list(List.of(), Map.of(), null, 1, null);
        }
        return Finding.ok("It answers at %s.".formatted(endpoint.url()));
    }

    private Finding server() throws IOException, InterruptedException {
        Optional<ServerInfo> server = running();
        if (server.isEmpty()) {
            return Files.isDirectory(data.root()) && data.isLocked()
                    ? Finding.warning("It is starting or stopping. If that lasts, see %s.".formatted(data.log()))
                    : Finding.ok("None is running. `reins run` and `reins up` start one.");
        }
        Finding answer = server.get().url() == null
                ? Finding.ok("It runs with no gateway (pid %d)."
                        .formatted(server.get().pid()))
                : gateway(Endpoint.of(data));
        return data.wasStartedWith(config)
                ? answer
                : Finding.warning(
                        answer.message()
                                + " It was started with other settings than were checked here. Restart it, or name its file with --config.");
    }

    private Finding kafka() throws IOException {
        Optional<Path> client =
                outsideKafka != null ? Optional.of(outsideKafka) : running().map(server -> Path.of(server.kafka()));
        if (client.isEmpty()) {
            return Finding.ok(
                    "The embedded broker starts with the server. To check another cluster, name it with --kafka.");
        }
        Properties settings = ClientFiles.read(client.get());
        String address = settings.getProperty("bootstrap.servers");
        try (var cluster = new Cluster(settings, config.topicPrefix())) {
            Set<Topic> existing = TopicSetup.existing(cluster);
            List<String> faults = TopicSetup.faults(cluster, existing);
            if (!faults.isEmpty()) {
                return Finding.problem(String.join(" ", faults));
            }
            int missing = Topic.values().length - existing.size();
            if (missing > 0 && outsideKafka == null) {
                return Finding.warning(
                        "%s lacks %d of the `%s` topics. Restart the server, or name its configuration with --config."
                                .formatted(address, missing, cluster.prefix()));
            }
            return Finding.ok(address
                    + (missing == 0
                            ? " answers, and the topics' settings are safe."
                            : " answers. A server creates the %d missing topics as it starts.".formatted(missing)));
        } catch (KafkaException e) {
            return Finding.problem("%s cannot be used (%s). Check that it is up, and the credentials in %s."
                    .formatted(address, Wording.rootCause(e), client.get()));
        }
    }

    /** The data check speaks for a path that is no directory. */
    private Optional<ServerInfo> running() throws IOException {
        return Files.isDirectory(data.root()) ? data.runningServer() : Optional.empty();
    }
}
