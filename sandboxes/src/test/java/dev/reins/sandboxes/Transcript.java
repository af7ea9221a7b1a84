package dev.reins.sandboxes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;

/** What a test has read of one job. */
public final class Transcript implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Spool spool;
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private final ArrayDeque<Spool.Question> questions = new ArrayDeque<>();
    private Spool.Event ending;

    public Transcript(Spool spool) {
        this.spool = spool;
    }

    public static Transcript toEnd(Job job) throws Exception {
        try (var transcript = new Transcript(job.follow(0, 0))) {
            return transcript.toEnd();
        }
    }

    public Transcript toEnd() throws Exception {
        while (ending == null) {
            step();
        }
        return this;
    }

    public Transcript until(String text) throws Exception {
        while (!stdout().contains(text)) {
            assertThat(ending)
                    .as("ended before '%s', saying: %s", text, stderr())
                    .isNull();
            step();
        }
        return this;
    }

    public Spool.Question nextQuestion() throws Exception {
        while (questions.isEmpty()) {
            assertThat(ending)
                    .as("ended without a question, saying: %s", stderr())
                    .isNull();
            step();
        }
        return questions.remove();
    }

    public List<Spool.Question> unreadQuestions() {
        return List.copyOf(questions);
    }

    public byte[] stdoutBytes() {
        return stdout.toByteArray();
    }

    public String stdout() {
        return stdout.toString(UTF_8);
    }

    public String stderr() {
        return stderr.toString(UTF_8);
    }

    public Spool.Event ending() {
        return ending;
    }

    @Override
    public void close() {
        spool.close();
    }

    private void step() throws Exception {
        switch (spool.next(PATIENCE)) {
            case Spool.Output(var channel, var bytes) -> {
                assertThat(bytes.length).isBetween(1, Spool.MAX_OUTPUT_BYTES);
                (channel == Spool.Channel.STDOUT ? stdout : stderr).writeBytes(bytes);
            }
            case Spool.Question question -> questions.add(question);
            case Spool.Quiet _ -> throw new AssertionError("The job fell silent after: " + stdout() + stderr());
            case Spool.Event last -> ending = last;
        }
    }
}
