package dev.reins.sandboxes.remote;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a script printed: lines of the form {@code @key value}, among the complaints of programs. */
record Report(String output) {
    private static final int MAX_COMPLAINT_CHARS = 2048;

    List<String> all(String key) {
        String start = "@" + key + " ";
        return output.lines()
                .filter(line -> (line + " ").startsWith(start))
                .map(line -> line.substring(Math.min(start.length(), line.length())))
                .toList();
    }

    Optional<String> find(String key) {
        return all(key).stream().findFirst();
    }

    boolean has(String key) {
        return find(key).isPresent();
    }

    String complaints() {
        String text = output.lines()
                .filter(line -> !line.startsWith("@"))
                .collect(Collectors.joining("\n"))
                .strip();
        return text.substring(Math.max(0, text.length() - MAX_COMPLAINT_CHARS));
    }
}
