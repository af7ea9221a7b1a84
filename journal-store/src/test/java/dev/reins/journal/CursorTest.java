package dev.reins.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.KafkaException;

class CursorTest {
    private static final int ENTRIES = 200;
    private static final int MAX_STEPS = 100_000;

    @Property(seed = "1", tries = 200)
    void everyViewerGetsEachEntryOnceAndInOrder(@ForAll long seed) {
        var random = new Random(seed);
        var history = new History(random, ENTRIES);
        List<Viewer> viewers = new ArrayList<>();
        long tail = 0;

        for (int step = 0;
                step < MAX_STEPS && (viewers.size() < 4 || viewers.stream().anyMatch(Viewer::isBehind));
                step++) {
            if (viewers.size() < 4 && random.nextInt(20) == 0) {
                viewers.add(new Viewer(history, random, tail));
            }
            if (tail < history.end() && random.nextInt(3) == 0) {
                long to = Math.min(history.end(), tail + 1 + random.nextLong(Spans.MAX_GAP * 2));
                List<Chunk> chunks = history.chunks(tail, to);
                viewers.forEach(viewer -> viewer.cursor.offer(chunks));
                tail = to;
            }
            viewers.forEach(Viewer::step);
        }

        assertThat(viewers)
                .hasSize(4)
                .allSatisfy(viewer -> assertThat(viewer.seen.equals(history.journal.subList(viewer.after, ENTRIES)))
                        .as(() -> "after " + viewer.after + ": "
                                + viewer.seen.stream().map(Entry::seq).toList())
                        .isTrue());
    }

    /** Goes at its own pace, and after an empty poll waits to be woken. Its fetches are slow, short and may fail. */
    private static final class Viewer {
        private final History history;
        private final Random random;
        private final int after;
        private final int slowness;
        private final Cursor cursor;
        private final List<Entry> seen = new ArrayList<>();
        private final Deque<Runnable> fetches = new ArrayDeque<>();
        private boolean awake = true;

        Viewer(History history, Random random, long tail) {
            this.history = history;
            this.random = random;
            after = random.nextBoolean() ? 0 : random.nextInt(ENTRIES + 1);
            slowness = 1 + random.nextInt(3) * 10;
            cursor = new Cursor(anyIndex().startAfter(after), after, this::fetch, () -> awake = true, _ -> {});
            cursor.liveFrom(tail);
        }

        boolean isBehind() {
            return cursor.lastSeq() < ENTRIES;
        }

        void step() {
            if (!fetches.isEmpty() && random.nextInt(4) == 0) {
                fetches.remove().run();
            }
            if (awake && random.nextInt(slowness) == 0) {
                awake = false;
                try {
                    Batch batch = cursor.poll();
                    if (batch != null) {
                        seen.addAll(batch.entries());
                        awake = true;
                    }
                } catch (KafkaException e) {
                    assertThat(e).hasRootCauseMessage("broker down");
                    awake = true;
                }
            }
        }

        /** The projector may be behind the tail or ahead of it. */
        private JournalIndex anyIndex() {
            return history.index(random.nextLong(history.end() + 1));
        }

        private CompletableFuture<JournalReader.Stretch> fetch(long from, long to) {
            long start = anyIndex().nextOffset(from);
            long end = Math.max(start, Math.min(to, start + 1 + random.nextLong(Spans.MAX_LENGTH)));
            var stretch = new CompletableFuture<JournalReader.Stretch>();
            fetches.add(
                    random.nextInt(10) == 0
                            ? () -> stretch.completeExceptionally(new KafkaException("broker down"))
                            : () -> stretch.complete(new JournalReader.Stretch(history.chunks(start, end), end)));
            if (random.nextInt(4) == 0) {
                fetches.remove().run();
            }
            return stretch;
        }
    }
}
