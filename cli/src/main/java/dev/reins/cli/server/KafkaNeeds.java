package dev.reins.cli.server;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import dev.reins.schemas.kafka.TopicSetup;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.GroupAuthorizationException;

/** What a process's roles do in Kafka. It asks for no more, and is refused at its start if it may do less. */
final class KafkaNeeds {
    private KafkaNeeds() {}

    static Map<Topic, Set<AclOperation>> topics(Set<Role> roles, boolean erasesArtifacts) {
        Map<Topic, Set<AclOperation>> needs = new EnumMap<>(Topic.class);
        for (Role role : roles) {
            switch (role) {
                case KAFKA -> add(needs, DESCRIBE_CONFIGS, Topic.values());
                case GATEWAY -> {
                    add(
                            needs,
                            READ,
                            Topic.COMMANDS,
                            Topic.JOURNAL,
                            Topic.PAGES,
                            Topic.RUNS,
                            Topic.REJECTIONS,
                            Topic.KEYS,
                            Topic.VISITS);
                    add(needs, WRITE, Topic.COMMANDS, Topic.KEYS, Topic.VISITS);
                }
                case LAUNCHER -> {
                    add(needs, READ, Topic.JOURNAL, Topic.RUNS, Topic.ASSIGNMENTS, Topic.VISITS);
                    add(needs, WRITE, Topic.JOURNAL, Topic.LAUNCHERS, Topic.VISITS);
                }
                case PROJECTOR -> {
                    // Kafka shows a topic's open transactions only to those who may read it.
                    add(needs, READ, Topic.values());
                    add(
                            needs,
                            WRITE,
                            EnumSet.complementOf(EnumSet.of(Topic.COMMANDS)).toArray(Topic[]::new));
                }
            }
        }
        if (erasesArtifacts) {
            add(needs, READ, Topic.ERASURES);
        }
        return needs;
    }

    /** An eraser works in the background, where a refusal would leave erased runs' data in place with only a warning. */
    static void requireGroup(Cluster cluster, String group) {
        try {
            Cluster.await(cluster.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        } catch (GroupAuthorizationException _) {
            throw TopicSetup.denied("READ on group " + group);
        }
    }

    private static void add(Map<Topic, Set<AclOperation>> needs, AclOperation operation, Topic... topics) {
        for (Topic topic : topics) {
            needs.computeIfAbsent(topic, _ -> EnumSet.of(DESCRIBE_CONFIGS)).add(operation);
        }
    }
}
