package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.supervisor.Frames;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayDeque;
import java.util.Optional;

/** Follows a spool's questions from the start, leaving out those that have an answer. */
final class QuestionTail implements Closeable {
    private final RandomAccessFile file;
    private final RandomAccessFile stdout;
    private final SpoolFiles files;
    private final Frames frames = new Frames();
    private final ArrayDeque<Spool.Question> found = new ArrayDeque<>();
    private long stdoutBefore;

    QuestionTail(SpoolFiles files, RandomAccessFile stdout) throws IOException {
        this.stdout = stdout;
        this.files = files;
        file = new RandomAccessFile(files.questions().toFile(), "r");
    }

    /** The next question, once the follower has read the stdout that was in the spool when it was found. */
    Optional<Spool.Question> next() throws IOException {
        while (found.isEmpty() && file.getFilePointer() < file.length()) {
            frames.feed(FileSpool.readOn(file)).stream()
                    .filter(question -> !files.desk().isAnswered(question.id()))
                    .forEach(found::add);
            stdoutBefore = stdout.length();
        }
        return stdout.getFilePointer() < stdoutBefore ? Optional.empty() : Optional.ofNullable(found.poll());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
