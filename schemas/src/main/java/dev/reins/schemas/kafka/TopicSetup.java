package dev.reins.schemas.kafka;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates the topics that are missing, and refuses those that would lose data. */
public final class TopicSetup {
    private static final int PARTITIONS_ON_SEVERAL_BROKERS = 12;
    private static final Duration METADATA_PATIENCE = Duration.ofSeconds(30);
    private static final Duration METADATA_RETRY = Duration.ofMillis(20);

    private TopicSetup() {}

    /** @param needs the topics that this process uses, and what it must be allowed to do with each */
    public static void ensure(Cluster cluster, Map<Topic, Set<AclOperation>> needs) {
        createMissing(cluster, needs.keySet());
        List<String> faults = faults(cluster, needs);
        if (!faults.isEmpty()) {
            throw new Refusal(ErrorCode.UNSUPPORTED, String.join("\n", faults));
        }
    }

    /** @param acls such as {@code READ on topic reins.runs} */
    public static Refusal denied(String acls) {
        return new Refusal(
                ErrorCode.UNAVAILABLE,
                "Kafka does not allow this process's principal %s. Grant the ACLs that docs/deploy.md lists for its roles."
                        .formatted(acls));
    }

    public static Set<Topic> existing(Cluster cluster) {
        Set<String> names = Cluster.await(cluster.admin().listTopics().names());
        return Arrays.stream(Topic.values())
                .filter(topic -> names.contains(cluster.name(topic)))
                .collect(Collectors.toSet());
    }

    /** What is unsafe about these topics, which must exist. It changes nothing. */
    public static List<String> faults(Cluster cluster, Set<Topic> topics) {
        return faults(cluster, topics.stream().collect(Collectors.toMap(topic -> topic, _ -> Set.<AclOperation>of())));
    }

    private static List<String> faults(Cluster cluster, Map<Topic, Set<AclOperation>> needs) {
        Map<Topic, TopicRules.Found> found = awaitDescriptions(cluster, needs);
        List<String> faults = new ArrayList<>();
        found.forEach((topic, state) -> TopicRules.faults(
                        topic, state, found.getOrDefault(Topic.JOURNAL, state).partitions())
                .forEach(fault -> faults.add("Topic %s: %s.".formatted(cluster.name(topic), fault))));
        return faults;
    }

    /** Three copies where there are three brokers. */
    public static int replicas(Cluster cluster) {
        return Math.min(
                3, Cluster.await(cluster.admin().describeCluster().nodes()).size());
    }

    public static Map<String, String> replicationSettings(int replicas) {
        return Map.of("min.insync.replicas", replicas >= 3 ? "2" : "1");
    }

    private static void createMissing(Cluster cluster, Set<Topic> topics) {
        Set<Topic> existing = existing(cluster);
        int replicas = replicas(cluster);
        // A lone broker flushes its partitions one after another, so there each one more only adds to a line's delay.
        int wanted = replicas == 1 ? 1 : PARTITIONS_ON_SEVERAL_BROKERS;
        int partitions = existing.contains(Topic.JOURNAL)
                ? cluster.partitions(Topic.JOURNAL).size()
                : wanted;
        List<NewTopic> missing = new ArrayList<>();
        for (Topic topic : topics) {
            if (!existing.contains(topic)) {
                var settings = new HashMap<>(topic.settings());
                settings.putAll(replicationSettings(replicas));
                missing.add(
                        new NewTopic(cluster.name(topic), topic.isPartitionedByRun() ? partitions : 1, (short) replicas)
                                .configs(settings));
            }
        }
        for (var creation : cluster.admin().createTopics(missing).values().entrySet()) {
            try {
                Cluster.await(creation.getValue());
            } catch (TopicAuthorizationException _) {
                throw denied("to see or create topic %s. If that does not exist yet, start the projector first"
                        .formatted(creation.getKey()));
            } catch (TopicExistsException _) {
                // Another process was quicker; its topic is checked like any other.
            }
        }
    }

    /** Brokers learn of a new topic a moment after the controller has made it, and Kafka has no way to wait for that. */
    private static Map<Topic, TopicRules.Found> awaitDescriptions(
            Cluster cluster, Map<Topic, Set<AclOperation>> needs) {
        Instant deadline = Instant.now().plus(METADATA_PATIENCE);
        while (true) {
            try {
                return describe(cluster, needs);
            } catch (UnknownTopicOrPartitionException e) {
                if (Instant.now().isAfter(deadline)) {
                    throw e;
                }
                LockSupport.parkNanos(METADATA_RETRY.toNanos());
            }
        }
    }

    private static Map<Topic, TopicRules.Found> describe(Cluster cluster, Map<Topic, Set<AclOperation>> needs) {
        Set<Topic> topics = needs.keySet();
        List<String> names = topics.stream().map(cluster::name).toList();
        var descriptions = Cluster.await(cluster.admin()
                .describeTopics(names, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .allTopicNames());
        requireRights(cluster, needs, descriptions);
        var configs = Cluster.await(cluster.admin()
                .describeConfigs(names.stream().map(TopicSetup::resource).toList())
                .all());
        Map<Topic, TopicRules.Found> found = new EnumMap<>(Topic.class);
        for (Topic topic : topics) {
            TopicDescription description = requireNonNull(descriptions.get(cluster.name(topic)));
            Map<String, String> settings = requireNonNull(configs.get(resource(description.name()))).entries().stream()
                    .filter(entry -> entry.value() != null)
                    .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
            found.put(
                    topic,
                    new TopicRules.Found(
                            description.partitions().size(),
                            description.partitions().getFirst().replicas().size(),
                            settings));
        }
        return found;
    }

    private static void requireRights(
            Cluster cluster, Map<Topic, Set<AclOperation>> needs, Map<String, TopicDescription> descriptions) {
        List<String> lacking = new ArrayList<>();
        needs.forEach((topic, operations) -> {
            String name = cluster.name(topic);
            // Null if the broker does not say.
            Set<AclOperation> allowed = requireNonNull(descriptions.get(name)).authorizedOperations();
            operations.stream()
                    .filter(operation -> allowed != null && !allowed.contains(operation))
                    .forEach(operation -> lacking.add(operation + " on topic " + name));
        });
        if (!lacking.isEmpty()) {
            throw denied(String.join(", ", lacking));
        }
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }
}
