package dev.reins.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.RunKey;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sandboxes' names, which are also their labels: whose they are, and for which run they were made.
 *
 * @param prefix the same for all the launchers that share a set of topics, and for no others
 */
public record SandboxNames(String prefix) {
    /** By the topic's id, so that topics which were deleted and made again count as another installation. */
    static SandboxNames of(Cluster cluster) {
        String topic = cluster.name(Topic.ASSIGNMENTS);
        var description = requireNonNull(
                Cluster.await(cluster.admin().describeTopics(List.of(topic)).allTopicNames())
                        .get(topic));
        return new SandboxNames("reins-"
                + Sha256.hex(description.topicId().toString().getBytes(UTF_8)).substring(0, 12) + "-");
    }

    public String of(RunKey run) {
        return prefix + Sha256.hex(run.bytes()).substring(0, 24);
    }

    /** One for each try at a warm start: from a snapshot that is out of date, and from the one that replaces it. */
    public List<String> warm(RunKey run) {
        return List.of(of(run) + "-w1", of(run) + "-w2");
    }

    public List<String> allOf(RunKey run) {
        return Stream.concat(Stream.of(of(run)), warm(run).stream()).toList();
    }

    /** The name that a sandbox is owned under. */
    static String owned(String name) {
        return name.replaceFirst("-w\\d$", "");
    }
}
