package dev.reins.schemas.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Which settings of an existing topic Reins cannot work with. */
final class TopicRules {
    private TopicRules() {}

    record Found(int partitions, int replicas, Map<String, String> settings) {}

    /** Each fault, naming the setting and the value that it needs. */
    static List<String> faults(Topic topic, Found found, int journalPartitions) {
        List<String> faults = new ArrayList<>();
        Map<String, String> settings = found.settings();
        int partitions = topic.isPartitionedByRun() ? journalPartitions : 1;
        if (found.partitions() != partitions) {
            faults.add(
                    topic.isPartitionedByRun()
                            ? "it has %d partitions and the journal has %d, so runs would be looked for in the wrong one. The partition count cannot change once topics exist: use a new topic prefix"
                                    .formatted(found.partitions(), partitions)
                            : "it has %d partitions, which would reorder its records. Create it with 1"
                                    .formatted(found.partitions()));
        }
        String policy = settings.getOrDefault("cleanup.policy", "delete");
        if (topic.isCompacted() && !policy.equals("compact")) {
            faults.add("cleanup.policy=%s would delete stored records. Set cleanup.policy=compact".formatted(policy));
        } else if (!topic.isCompacted() && policy.contains("compact")) {
            faults.add("cleanup.policy=%s would drop records that share a key. Set cleanup.policy=delete"
                    .formatted(policy));
        }
        if (Boolean.parseBoolean(settings.get("unclean.leader.election.enable"))) {
            faults.add("unclean.leader.election.enable=true would lose acknowledged records. Set it to false");
        }
        if (found.replicas() >= 3 && "1".equals(settings.get("min.insync.replicas"))) {
            faults.add("min.insync.replicas=1 would acknowledge records that one broker alone holds. Set it to 2");
        }
        long lag = Long.parseLong(settings.getOrDefault("min.compaction.lag.ms", "0"));
        if (topic == Topic.ASSIGNMENTS && lag < Topic.ASSIGNMENTS_LAG.toMillis()) {
            faults.add("min.compaction.lag.ms=%d could hide a live run from a launcher's reaper. Set it to %d"
                    .formatted(lag, Topic.ASSIGNMENTS_LAG.toMillis()));
        }
        String maxBytes = settings.get("max.message.bytes");
        if (maxBytes != null && Long.parseLong(maxBytes) < Topic.MAX_RECORD_BYTES) {
            faults.add("max.message.bytes=%s would refuse large records. Set it to %d"
                    .formatted(maxBytes, Topic.MAX_RECORD_BYTES));
        }
        return faults;
    }
}
