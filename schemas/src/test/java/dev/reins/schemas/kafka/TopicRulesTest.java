package dev.reins.schemas.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicRulesTest {
    @Test
    void theSettingsThatReinsCreatesPass() {
        for (Topic topic : Topic.values()) {
            assertThat(faults(topic, topic.isPartitionedByRun() ? 8 : 1, topic.settings()))
                    .isEmpty();
        }
    }

    @Test
    void eachHarmfulSettingIsNamed() {
        Map.of(
                        "cleanup.policy",
                        "compact,delete",
                        "unclean.leader.election.enable",
                        "true",
                        "min.insync.replicas",
                        "1",
                        "max.message.bytes",
                        "1048588")
                .forEach((name, value) -> {
                    for (Topic topic : List.of(Topic.ASSIGNMENTS, Topic.COMMANDS)) {
                        var settings = new HashMap<>(topic.settings());
                        settings.put(name, value);
                        assertThat(faults(topic, 1, settings))
                                .singleElement()
                                .asString()
                                .startsWith(name + "=" + value);
                    }
                });
    }

    @Test
    void assignmentsMayNotBeCompactedAtOnce() {
        assertThat(faults(Topic.ASSIGNMENTS, 1, Topic.RUNS.settings()))
                .singleElement()
                .asString()
                .startsWith("min.compaction.lag.ms=0");
    }

    @Test
    void anotherPartitionCountIsAFault() {
        for (Topic topic : List.of(Topic.RUNS, Topic.COMMANDS)) {
            assertThat(faults(topic, 4, topic.settings()))
                    .singleElement()
                    .asString()
                    .contains("4 partitions");
        }
    }

    private static List<String> faults(Topic topic, int partitions, Map<String, String> settings) {
        return TopicRules.faults(topic, new TopicRules.Found(partitions, 3, settings), 8);
    }
}
