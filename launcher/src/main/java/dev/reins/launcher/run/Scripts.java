package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** The shell scripts that run as jobs. What varies reaches them as arguments, never as script text. */
final class Scripts {
    static final String WHOLE_WARNING = "reins: ";

    private Scripts() {}

    /** The whole warnings among the lines that a script has printed. */
    static List<String> warningsIn(String said) {
        return said.lines()
                .filter(line -> line.startsWith(WHOLE_WARNING))
                .map(line -> line.substring(WHOLE_WARNING.length()))
                .toList();
    }

    static List<String> argv(String name, String... arguments) {
        try (InputStream script = requireNonNull(Scripts.class.getResourceAsStream("/scripts/" + name + ".sh"))) {
            return Stream.concat(
                            Stream.of("sh", "-c", new String(script.readAllBytes(), UTF_8), name), Stream.of(arguments))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
