package dev.reins.projector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.journal.Bundle;
import dev.reins.projector.fold.FoldProcessor;
import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class ProjectorTopologyTest {
    private static final RunKey RUN = RunKey.of("a");
    private static final List<Entry> RECORDS = List.of(
            Entry.claim(1, 0),
            Samples.status(1, 1, RunStatus.PREPARING),
            Samples.status(1, 2, RunStatus.RUNNING),
            Entry.claim(2, 0),
            Samples.status(1, 3, RunStatus.FAILED),
            Samples.line(2, 3),
            Samples.status(2, 4, RunStatus.SUCCEEDED));

    private final Map<TopologyTestDriver, Long> journalEnds = new HashMap<>();

    @Test
    void theStatesAreTheSameWhereverAPollEnds() {
        Set<List<StoredRun>> outcomes = new HashSet<>();
        for (int cut = 0; cut <= RECORDS.size(); cut++) {
            try (var driver = driver()) {
                send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
                append(driver, RECORDS.subList(0, cut), 0);
                append(driver, RECORDS.subList(cut, RECORDS.size()), 0);
                outcomes.add(values(driver, Topic.RUNS).stream()
                        .map(StoredRun::decode)
                        .toList());
            }
        }
        assertThat(outcomes).hasSize(1);
        assertThat(outcomes.iterator().next())
                .extracting(state -> state.run().lastSeq())
                .containsExactly(0L, 1L, 2L, 4L);
    }

    @Test
    void onlyAScatteredRunGetsPagesWhichHoldAllItsRecordsAndAreErasedWithIt() {
        List<Entry> entries = new ArrayList<>(List.of(Entry.claim(1, 0)));
        LongStream.range(1, 5000).forEach(seq -> entries.add(Samples.line(1, seq)));
        entries.add(Samples.status(1, 5000, RunStatus.SUCCEEDED));
        try (var driver = driver()) {
            send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
            append(driver, entries, 3);
            assertThat(records(driver, Topic.PAGES)).isEmpty();
        }
        try (var driver = driver()) {
            send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
            append(driver, entries, 100);
            var state = records(driver, Topic.RUNS).getLast();
            JournalIndex index =
                    StoredRun.decode(state.value()).withPages(state.headers()).index();
            var pages = records(driver, Topic.PAGES);
            assertThat(index.spans()).hasSizeLessThanOrEqualTo(2 * pages.size() + 1);
            assertThat(LongStream.range(0, entries.size()).map(n -> n * 101 + 100))
                    .allMatch(offset -> index.nextOffset(offset) == offset);
            byte[][] keys = index.pages().stream().map(page -> page.key(RUN)).toArray(byte[][]::new);
            assertThat(pages).hasSizeGreaterThan(1).extracting(TestRecord::key).containsExactly(keys);
            assertThat(pages)
                    .extracting(TestRecord::timestamp)
                    .isEqualTo(index.pages().stream().map(JournalIndex.Page::at).toList());
            assertThat(LongStream.range(100, index.frontier().offset()))
                    .allMatch(offset -> index.pageAt(offset).isPresent());
            assertThat(pages.stream()
                            .flatMap(page -> Bundle.read(page.value()).get(RUN.toString()).stream())
                            .map(record ->
                                    record.offset() + ":" + record.entry().seq()))
                    .isEqualTo(entries.stream()
                            .map(entry -> (entry.seq() * 101 + 100) + ":" + entry.seq())
                            .toList());

            send(driver, Topic.ADMISSIONS, RUN.bytes(), Json.bytes(new Admission.Erased()));
            assertThat(records(driver, Topic.PAGES))
                    .allMatch(page -> page.value() == null)
                    .extracting(TestRecord::key)
                    .containsExactly(keys);
        }
    }

    @Test
    void pagesGoToThePartitionOfTheirRun() {
        assertThat(LongStream.range(0, 20)).allSatisfy(from -> {
            byte[] key = new JournalIndex.Page(from, from + 1, 0).key(RUN);
            assertThat(new PagePartitioner().partitions("pages", key, new byte[0], new RecordHeaders(), 12))
                    .contains(Set.of(RUN.partition(12)));
        });
    }

    @Test
    void aBundleHasTheOffsetFromWhichAllOfItIsReadAgain() {
        var partition = new TopicPartition("journal", 0);
        var records = LongStream.range(7, 10)
                .mapToObj(offset -> new ConsumerRecord<>("journal", 0, offset, new byte[0], new byte[0]))
                .toList();
        var next = Map.of(partition, new OffsetAndMetadata(10));

        var bundled = JournalBundler.bundled(new ConsumerRecords<>(Map.of(partition, records), next), "journal");

        assertThat(bundled.records(partition))
                .extracting(ConsumerRecord::offset)
                .containsExactly(7L);
        assertThat(bundled.nextOffsets()).isEqualTo(next);
    }

    @Test
    void aNewRunsIndexStartsAfterAllThatWasFolded() {
        try (var driver = driver()) {
            append(driver, RECORDS, 0);
            send(driver, Topic.ADMISSIONS, RunKey.of("b").bytes(), Samples.admitted());

            JournalIndex index =
                    StoredRun.decode(values(driver, Topic.RUNS).getLast()).index();
            assertThat(index.frontier().offset()).isEqualTo(RECORDS.size());
        }
    }

    @Test
    void theRunIsTheSameWheneverItsAdmissionArrives() {
        Set<StoredRun> outcomes = new HashSet<>();
        for (int before = 0; before <= RECORDS.size(); before++) {
            try (var driver = driver()) {
                RECORDS.subList(0, before).forEach(entry -> append(driver, entry));
                send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
                RECORDS.subList(before, RECORDS.size()).forEach(entry -> append(driver, entry));
                outcomes.add(StoredRun.decode(values(driver, Topic.RUNS).getLast()));
            }
        }

        assertThat(outcomes).singleElement().satisfies(stored -> {
            assertThat(stored.run().status()).isEqualTo(RunStatus.SUCCEEDED);
            assertThat(stored.run().lastSeq()).isEqualTo(4);
            assertThat(stored.run().timings())
                    .containsAllEntriesOf(Map.of("queueMs", 1000L, "setupMs", 1000L, "agentMs", 2000L));
        });
    }

    @Test
    void theEventsAreTheSameWheneverTheAdmissionArrivesAndLeaveNothingStored() {
        List<Entry> records = List.of(
                Samples.status(1, 1, RunStatus.RUNNING),
                Samples.piece(1, 2, "{'type': 'error', ", true),
                Samples.piece(2, 3, "'message': 'late'}", false),
                Samples.piece(1, 4, "{'type': 'error', 'message': 'deposed'}", false),
                Samples.piece(2, 4, "{'type': 'item.started', 'item': {'type': 'web_search'}}", true),
                Samples.status(2, 5, RunStatus.SUCCEEDED));
        Set<List<JsonNode>> outcomes = new HashSet<>();
        for (int before = 0; before <= records.size(); before++) {
            try (var driver = driver()) {
                records.subList(0, before).forEach(entry -> append(driver, entry));
                send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
                records.subList(before, records.size()).forEach(entry -> append(driver, entry));
                driver.advanceWallClockTime(Duration.ofSeconds(1));
                outcomes.add(values(driver, Topic.EVENTS).stream()
                        .map(event -> Json.read(event, JsonNode.class))
                        .toList());
                try (var stored = driver.<String, byte[]>getKeyValueStore(FoldProcessor.STORE)
                        .all()) {
                    assertThat(stored)
                            .toIterable()
                            .extracting(entry -> entry.key)
                            .containsOnly("r/" + RUN, "p/" + RUN, "scanned");
                }
            }
        }
        assertThat(outcomes).hasSize(1);
        assertThat(outcomes.iterator().next())
                .extracting(
                        event -> event.path("name").asText(event.path("type").asText()))
                .containsExactly(
                        "RUN_STARTED",
                        "reins.status",
                        "reins.warning",
                        "TOOL_CALL_START",
                        "TOOL_CALL_ARGS",
                        "TOOL_CALL_END",
                        "TOOL_CALL_RESULT",
                        "RUN_FINISHED");
    }

    @Test
    void recordsThatTrailAnErasureAreErasedAndReviveNothing() {
        try (var driver = driver()) {
            send(driver, Topic.ADMISSIONS, RUN.bytes(), Samples.admitted());
            send(driver, Topic.ADMISSIONS, RUN.bytes(), Json.bytes(new Admission.Erased()));
            RECORDS.forEach(entry -> append(driver, entry));
            append(driver, Samples.line(1, 4));
            driver.advanceWallClockTime(Duration.ofSeconds(1));

            assertThat(values(driver, Topic.RUNS).getLast()).isNull();
            JournalIndex erased = Json.read(values(driver, Topic.ERASURES).getLast(), JournalIndex.class);
            assertThat(erased.nextOffset(0)).isZero();
            assertThat(erased.frontier().offset()).isEqualTo(RECORDS.size() + 1);
        }
    }

    @Test
    void unreadableRecordsStopNothing() {
        List<String> junk =
                List.of("", "null", "[]", "{", "{}", "{'type': 'Heartbeat'}", "{'type': 'Heartbeat', 'launcher': {}}");
        try (var driver = driver()) {
            for (Topic topic : List.of(Topic.COMMANDS, Topic.LAUNCHERS, Topic.ADMISSIONS)) {
                junk.forEach(value -> send(driver, topic, RUN.bytes(), Samples.json(value)));
            }
            for (byte[] key : Arrays.asList(
                    null,
                    new byte[0],
                    RUN.bytes(),
                    "//".getBytes(UTF_8),
                    "a/1/1".getBytes(UTF_8),
                    EntryCodec.key(RUN.toString(), 1, 1))) {
                send(
                        driver,
                        Topic.JOURNAL,
                        new byte[0],
                        Bundle.of(junk.stream()
                                .map(value -> journalRecord(driver, 0, key, Samples.json(value)))
                                .toList()));
            }
            send(driver, Topic.COMMANDS, RUN.bytes(), Samples.submit("a", ""));

            assertThat(values(driver, Topic.REJECTIONS)).hasSameSizeAs(junk);
            assertThat(StoredRun.decode(values(driver, Topic.RUNS).getLast())
                            .run()
                            .status())
                    .isEqualTo(RunStatus.QUEUED);
        }
    }

    private static TopologyTestDriver driver() {
        var settings = new Properties();
        settings.put("default.key.serde", Serdes.ByteArraySerde.class);
        settings.put("default.value.serde", Serdes.ByteArraySerde.class);
        return new TopologyTestDriver(
                ProjectorTopology.build(ProjectorTopologyTest::name, SchedulerSettings.DEFAULT), settings);
    }

    private static String name(Topic topic) {
        return "test." + topic;
    }

    private void append(TopologyTestDriver driver, Entry entry) {
        append(driver, List.of(entry), 0);
    }

    /** As one bundle, with this many records of other runs before each. */
    private void append(TopologyTestDriver driver, List<Entry> entries, int gap) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (Entry entry : entries) {
            records.add(journalRecord(
                    driver, gap, EntryCodec.key(RUN.toString(), entry.epoch(), entry.seq()), EntryCodec.encode(entry)));
        }
        send(driver, Topic.JOURNAL, new byte[0], Bundle.of(records));
    }

    private ConsumerRecord<byte[], byte[]> journalRecord(TopologyTestDriver driver, int gap, byte[] key, byte[] value) {
        return new ConsumerRecord<>("journal", 0, journalEnds.merge(driver, gap + 1L, Long::sum) - 1, key, value);
    }

    private static void send(TopologyTestDriver driver, Topic topic, byte[] key, byte[] value) {
        driver.createInputTopic(name(topic), new ByteArraySerializer(), new ByteArraySerializer())
                .pipeInput(key, value);
    }

    private static List<TestRecord<byte[], byte[]>> records(TopologyTestDriver driver, Topic topic) {
        return driver.createOutputTopic(name(topic), new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readRecordsToList();
    }

    private static List<byte[]> values(TopologyTestDriver driver, Topic topic) {
        return records(driver, topic).stream().map(TestRecord::value).toList();
    }
}
