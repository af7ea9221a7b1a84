package dev.reins.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reins.journal.JournalReader.Stretch;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.RunKey;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Runs a and b take turns: offsets 0 and 1 hold their first entries, and so on. A fetch brings ten records. */
class SharedScansTest {
    private static final TopicPartition PARTITION = new TopicPartition("journal", 0);
    private static final long BROKEN = 1000;

    private final List<Long> fetches = new CopyOnWriteArrayList<>();
    private final Semaphore answers = new Semaphore(0);
    private final SharedScans scans = new SharedScans(this::fetch, 1);

    @Test
    void oneFetchServesAllWhoStartWithinIt() throws Exception {
        FutureTask<Stretch> first = ask(PARTITION, "a", 2, 6);
        FutureTask<Stretch> further = ask(PARTITION, "a", 4, 100);
        FutureTask<Stretch> otherRun = ask(PARTITION, "b", 5, 9);
        answers.release(100);

        assertHolds(first.get(), 6, 2L, 3L);
        assertHolds(further.get(), 12, 3L, 4L, 5L, 6L);
        assertHolds(otherRun.get(), 9, 3L, 4L);
        assertThat(fetches).containsExactly(2L);
    }

    @Test
    void thoseWhoStartElsewhereFetchForThemselves() throws Exception {
        var _ = ask(PARTITION, "a", 20, 100);
        FutureTask<Stretch> before = ask(PARTITION, "a", 18, 22);
        FutureTask<Stretch> after = ask(PARTITION, "a", 30, 32);
        FutureTask<Stretch> beside = ask(new TopicPartition("journal", 1), "a", 20, 22);
        answers.release(100);

        assertHolds(before.get(), 22, 10L, 11L);
        assertHolds(after.get(), 32, 16L);
        assertHolds(beside.get(), 22, 11L);
        assertThat(fetches).containsExactly(20L, 18L, 30L, 20L);
    }

    @Test
    void aFailedFetchFailsOnlyItsCaller() throws Exception {
        FutureTask<Stretch> failing = ask(PARTITION, "a", BROKEN, 2000);
        FutureTask<Stretch> next = ask(PARTITION, "a", BROKEN + 2, BROKEN + 4);
        answers.release(100);

        assertThatThrownBy(failing::get).hasCauseInstanceOf(KafkaException.class);
        assertHolds(next.get(), BROKEN + 4, 502L);
    }

    private FutureTask<Stretch> ask(TopicPartition partition, String run, long from, long to) {
        var task = new FutureTask<>(() -> scans.read(partition, new RunKey("default", run), from, to));
        Thread thread = Thread.ofPlatform().daemon().start(task);
        await().pollInSameThread().until(() -> thread.getState() == Thread.State.WAITING);
        return task;
    }

    private long fetch(TopicPartition partition, long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        fetches.add(from);
        answers.acquireUninterruptibly();
        if (from == BROKEN) {
            throw new KafkaException("No answer");
        }
        long reached = Math.min(from + 10, to);
        for (long offset = from; offset < reached; offset++) {
            long seq = offset / 2 + 1;
            byte[] key = EntryCodec.key(offset % 2 == 0 ? "default/a" : "default/b", 1, seq);
            var entry = new Entry(1, seq, 0, Entry.STDOUT, new byte[0], false, false, 0, 0);
            each.accept(new ConsumerRecord<>("journal", partition.partition(), offset, key, EntryCodec.encode(entry)));
        }
        return reached;
    }

    private static void assertHolds(Stretch stretch, long endOffset, Long... seqs) {
        assertThat(stretch.endOffset()).isEqualTo(endOffset);
        assertThat(stretch.chunks()).hasSize(1);
        Chunk chunk = stretch.chunks().getFirst();
        assertThat(chunk.read(new Checkpoint(0, 1, seqs[0] - 1, false)).batch().entries())
                .extracting(Entry::seq)
                .containsExactly(seqs);
    }
}
