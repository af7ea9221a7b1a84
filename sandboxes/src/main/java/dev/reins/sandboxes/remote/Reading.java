package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.supervisor.Endings;
import dev.reins.sandboxes.supervisor.Frames;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How far a follower has come, and what the lines of follow.sh mean. A piece counts only if it is whole and next. */
final class Reading {
    private static final int KILLED = 128 + 9;

    private final Map<String, Long> offsets = new HashMap<>();
    private final Frames frames = new Frames();
    private final Set<String> answered = new HashSet<>();
    private boolean knowsAnswers;
    private boolean memoryRanOut;

    Reading(long stdoutOffset, long stderrOffset) {
        offsets.putAll(Map.of("stdout", stdoutOffset, "stderr", stderrOffset, "questions", 0L));
    }

    /** The script, made to carry on from here. */
    Script resume(Script script) {
        Script resumed = script.with("first", !knowsAnswers);
        for (var offset : offsets.entrySet()) {
            resumed = resumed.with(offset.getKey(), offset.getValue());
        }
        return resumed;
    }

    /** The events in a line. {@link Spool.Quiet} says that all output so far has been told. */
    List<? extends Spool.Event> read(String line) throws IOException {
        String[] words = line.split(" ", 2);
        String rest = words.length > 1 ? words[1] : "";
        return switch (words[0]) {
            case "@answered" -> {
                answered.add(rest);
                yield List.of();
            }
            case "@memory" -> {
                memoryRanOut = true;
                yield List.of();
            }
            case "@stdout" -> List.of(new Spool.Output(Spool.Channel.STDOUT, piece("stdout", rest)));
            case "@stderr" -> List.of(new Spool.Output(Spool.Channel.STDERR, piece("stderr", rest)));
            case "@questions" ->
                frames.feed(piece("questions", rest)).stream()
                        .filter(question -> !answered.contains(question.id()))
                        .toList();
            case "@drained" -> {
                knowsAnswers = true;
                yield List.of(new Spool.Quiet());
            }
            case "@exit" -> List.of(explained(Endings.parse(rest)));
            case "@dead" -> List.of(explained(Endings.NO_STATUS));
            case "@unstarted" -> List.of(Endings.STOPPED_BEFORE_START);
            case "@short" -> List.of(Endings.SHORTENED);
            default -> List.of();
        };
    }

    private Spool.Event explained(Spool.Event ending) {
        return switch (ending) {
            case Spool.Exited exited
            when memoryRanOut && exited.status() == KILLED -> new Spool.Exited(KILLED, exited.cut(), true);
            case Spool.Lost lost when memoryRanOut -> new Spool.Lost("It ran out of memory. " + lost.cause());
            default -> ending;
        };
    }

    /** @param text the offset, the length, and the bytes in base64 */
    private byte[] piece(String file, String text) throws IOException {
        String[] words = text.split(" ", 3);
        long offset = offsets.getOrDefault(file, 0L);
        try {
            if (words.length == 3 && Long.parseLong(words[0]) == offset) {
                byte[] bytes = Base64.getDecoder().decode(words[2]);
                if (bytes.length == Integer.parseInt(words[1]) && bytes.length > 0) {
                    offsets.put(file, offset + bytes.length);
                    knowsAnswers = true;
                    return bytes;
                }
            }
        } catch (IllegalArgumentException _) {
            // Damaged, like one of the wrong length.
        }
        throw new IOException("A piece of the job's %s arrived damaged.".formatted(file));
    }
}
