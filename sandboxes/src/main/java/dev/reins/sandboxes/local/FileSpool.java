package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.supervisor.Endings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.Channel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Follows a spool's files, woken by file events. One thread reads; any thread may wake it. */
final class FileSpool implements Spool {
    private static final long LIVENESS_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final SpoolFiles files;
    private final ArrayDeque<Tail> tails = new ArrayDeque<>();
    private final Semaphore changed = new Semaphore(0);
    private final AtomicBoolean woken = new AtomicBoolean();
    private @Nullable QuestionTail questions;
    private Runnable unwatch = () -> {};
    private long livenessDue = System.nanoTime();
    private Optional<Event> ending = Optional.empty();

    /** Not a FileChannel, which an interrupt would close. */
    private record Tail(Channel channel, RandomAccessFile file) {}

    private FileSpool(SpoolFiles files) {
        this.files = files;
    }

    static FileSpool open(SpoolFiles files, Watcher watcher, long stdoutOffset, long stderrOffset) throws IOException {
        var spool = new FileSpool(files);
        try {
            if (files.prepare()) {
                spool.unwatch = watcher.watch(files.directory(), spool::onChange);
                RandomAccessFile stdout = spool.tail(Channel.STDOUT, stdoutOffset);
                spool.tail(Channel.STDERR, stderrOffset);
                if (Files.exists(files.questions())) {
                    spool.questions = new QuestionTail(files, stdout);
                }
            }
        } catch (IOException e) {
            if (Files.exists(files.directory())) {
                spool.close();
                throw e;
            }
        }
        return spool;
    }

    @Override
    public Event next(Duration patience) throws IOException, InterruptedException {
        long began = System.nanoTime();
        long patienceNanos = TimeUnit.NANOSECONDS.convert(patience);
        while (true) {
            changed.drainPermits();
            Optional<Event> event = read().or(() -> ending);
            if (event.isPresent()) {
                return event.get();
            }
            long now = System.nanoTime();
            if (now - livenessDue >= 0) {
                livenessDue = now + LIVENESS_NANOS;
                ending = files.endingOrDeath();
            } else {
                ending = files.ending();
            }
            // An ending is reported only after one more read, which finds the last bytes.
            if (ending.isEmpty()) {
                if (woken.getAndSet(false) || now - began >= patienceNanos) {
                    return new Quiet();
                }
                var _ = changed.tryAcquire(
                        Math.min(patienceNanos - (now - began), livenessDue - now), TimeUnit.NANOSECONDS);
            }
        }
    }

    @Override
    public void wake() {
        woken.set(true);
        changed.release();
    }

    @Override
    public void close() {
        unwatch.run();
        try {
            for (Tail tail : tails) {
                tail.file().close();
            }
            if (questions != null) {
                questions.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void onChange() {
        if (changed.availablePermits() == 0) {
            changed.release();
        }
    }

    private RandomAccessFile tail(Channel channel, long offset) throws IOException {
        var file = new RandomAccessFile(files.output(channel).toFile(), "r");
        tails.add(new Tail(channel, file));
        file.seek(offset);
        if (file.length() < offset) {
            ending = Optional.of(Endings.SHORTENED);
        }
        return file;
    }

    /** The next bytes of a file that has some unread. */
    static byte[] readOn(RandomAccessFile file) throws IOException {
        byte[] bytes = new byte[(int) Math.min(file.length() - file.getFilePointer(), MAX_OUTPUT_BYTES)];
        file.readFully(bytes);
        return bytes;
    }

    /** A question that is due comes first. The streams take turns. */
    private Optional<Event> read() throws IOException {
        Optional<Question> question = questions == null ? Optional.empty() : questions.next();
        if (question.isPresent()) {
            return Optional.of(question.get());
        }
        for (int turn = 0; turn < tails.size(); turn++) {
            Tail tail = tails.removeFirst();
            tails.addLast(tail);
            if (tail.file().getFilePointer() < tail.file().length()) {
                return Optional.of(new Output(tail.channel(), readOn(tail.file())));
            }
        }
        return Optional.empty();
    }
}
