package dev.reins.schemas.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The topics, and the settings that each is created with. */
public enum Topic {
    COMMANDS(false, Retention.WEEK),
    JOURNAL(true, Retention.COMPACTED),
    RUNS(true, Retention.COMPACTED),
    EVENTS(true, Retention.WEEK),
    REJECTIONS(false, Retention.WEEK),
    ASSIGNMENTS(false, Retention.COMPACTED),
    LAUNCHERS(false, Retention.HOUR),
    /** The scheduler's word to the fold. */
    ADMISSIONS(true, Retention.WEEK),
    /** The fold's word to the eraser. */
    ERASURES(false, Retention.WEEK),
    /** The fold's copies of scattered lines, for gateways. */
    PAGES(true, Retention.COMPACTED),
    /** The gateways' key for run tokens. */
    KEYS(false, Retention.COMPACTED),
    /** Gateways ask for a service or a file of a sandbox, and launchers answer. */
    VISITS(false, Retention.HOUR);

    public static final int MAX_RECORD_BYTES = 2 * 1024 * 1024;

    /**
     * Launchers read the assignments up to an end offset. If compaction dropped a record meanwhile, for one beyond that
     * offset, they would miss both. This is far longer than they wait to catch up.
     */
    static final Duration ASSIGNMENTS_LAG = Duration.ofMinutes(10);

    private final boolean partitionedByRun;
    private final Retention retention;

    Topic(boolean partitionedByRun, Retention retention) {
        this.partitionedByRun = partitionedByRun;
        this.retention = retention;
    }

    /** Whether it has the journal's partitions; if not, it has one. */
    boolean isPartitionedByRun() {
        return partitionedByRun;
    }

    boolean isCompacted() {
        return retention == Retention.COMPACTED;
    }

    Map<String, String> settings() {
        var settings = new HashMap<>(
                switch (retention) {
                    case COMPACTED -> compactedSettings();
                    case WEEK -> agedSettings(Duration.ofDays(7));
                    case HOUR -> agedSettings(Duration.ofHours(1));
                });
        if (this == ASSIGNMENTS) {
            settings.put("min.compaction.lag.ms", String.valueOf(ASSIGNMENTS_LAG.toMillis()));
        }
        settings.put("max.message.bytes", String.valueOf(MAX_RECORD_BYTES));
        settings.put("unclean.leader.election.enable", "false");
        return settings;
    }

    /** The lag bounds how long erased text stays on the brokers' disks. */
    public static Map<String, String> compactedSettings() {
        return Map.of(
                "cleanup.policy",
                "compact",
                "max.compaction.lag.ms",
                String.valueOf(Duration.ofDays(1).toMillis()));
    }

    private static Map<String, String> agedSettings(Duration age) {
        return Map.of(
                "cleanup.policy",
                "delete",
                "retention.ms",
                String.valueOf(age.toMillis()),
                "segment.ms",
                String.valueOf(age.toMillis() / 7));
    }

    private enum Retention {
        COMPACTED,
        WEEK,
        HOUR
    }
}
