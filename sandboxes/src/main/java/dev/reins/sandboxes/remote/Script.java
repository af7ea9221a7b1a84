package dev.reins.sandboxes.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of the scripts that run in a box, with its variables and arguments. Nothing of it is kept there. */
record Script(String file, String variables, List<String> arguments) {
    private static final Map<String, String> SOURCES = new ConcurrentHashMap<>();

    /** How a script comes to run as root. */
    enum Rise {
        /** It does already, or cannot. */
        NONE,
        SUDO,
        /** By sudo, if that is needed and allowed. Its arguments are then the uid and the environment it began with. */
        UNKNOWN
    }

    static Script of(String file) {
        return new Script(file, "", List.of()).with("upload", "").with("inline", "");
    }

    Script with(String variable, Object value) {
        return new Script(file, variables + variable + "=" + quote(value) + "\n", arguments);
    }

    Script withArguments(Collection<String> more) {
        return new Script(
                file,
                variables,
                Stream.concat(arguments.stream(), more.stream()).toList());
    }

    String text(Rise rise) {
        String shell = "/bin/sh -c " + quote(variables + source("common.sh") + source(file)) + " reins ";
        return switch (rise) {
            case NONE -> "exec " + shell + words(arguments);
            case SUDO -> "exec sudo -n " + shell + words(arguments);
            case UNKNOWN -> """
                    uid=$(id -u)
                    set -- %s "$uid" "$(base64 </proc/$$/environ | tr -d '\\n')"
                    [ "$uid" = 0 ] || ! sudo -n true </dev/null >/dev/null 2>&1 || exec sudo -n "$@"
                    exec "$@"
                    """.formatted(shell);
        };
    }

    static String words(Collection<String> words) {
        return words.stream().map(Script::quote).collect(Collectors.joining(" "));
    }

    static byte[] lines(List<List<String>> commands) {
        return commands.stream()
                .map(words -> words(words) + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    private static String quote(Object value) {
        return Supervisor.quote(value.toString(), "A name");
    }

    private static String source(String file) {
        return SOURCES.computeIfAbsent(
                file, name -> Supervisor.load("remote/" + name).replaceAll("(?m)^ *#.*\n", ""));
    }
}
