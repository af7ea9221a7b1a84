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
    private Scripts() {}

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
