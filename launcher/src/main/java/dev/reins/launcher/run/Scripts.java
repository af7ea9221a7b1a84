package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The shell scripts that run as jobs. What varies reaches them as arguments, never as script text. */
public final class Scripts {
    static final String WHOLE_WARNING = "reins: ";

    private static final Set<String> SEARCHING_FOR_SECRETS = Set.of("patch", "seal");

    private Scripts() {}

    /** The whole warnings among the lines that a script has printed. */
    static List<String> warningsIn(String said) {
        return said.lines()
                .filter(line -> line.startsWith(WHOLE_WARNING))
                .map(line -> line.substring(WHOLE_WARNING.length()))
                .toList();
    }

    public static List<String> argv(String name, String... arguments) {
        return command(load(name), name, Stream.of(arguments));
    }

    /** For a script that reaches the repository at a URL. */
    static List<String> git(String name, String url, String... arguments) {
        return command(load("git-token") + load(name), name, Stream.concat(Stream.of(url), Stream.of(arguments)));
    }

    /** For a script whose last arguments are artifact patterns. */
    static List<String> matching(String name, List<String> arguments, List<String> patterns) {
        return command(load("matching") + load(name), name, Stream.concat(arguments.stream(), patterns.stream()));
    }

    private static List<String> command(String script, String name, Stream<String> arguments) {
        String helpers = SEARCHING_FOR_SECRETS.contains(name) ? load("spellings") : "";
        return Stream.concat(Stream.of("sh", "-c", helpers + script, name), arguments)
                .toList();
    }

    static String load(String name) {
        try (InputStream script = requireNonNull(Scripts.class.getResourceAsStream("/scripts/" + name + ".sh"))) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
