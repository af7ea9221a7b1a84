package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Git's plumbing, for one repository. Text in and out is ISO 8859-1, a character for each byte, because the names of
 * files and refs need not be UTF-8.
 */
final class Git {
    private final Path directory;
    private final Map<String, String> env;
    private final TimeLimit limit;

    Git(Path directory, Map<String, String> env, TimeLimit limit) {
        this.directory = directory;
        this.env = env;
        this.limit = limit;
    }

    static boolean hasWorkTreeAt(Path directory) {
        return Files.isRegularFile(directory.resolve(".git")) || isBare(directory.resolve(".git"));
    }

    static boolean isBare(Path directory) {
        return Files.isRegularFile(directory.resolve("HEAD"))
                && Files.isDirectory(directory.resolve("objects"))
                && Files.isDirectory(directory.resolve("refs"));
    }

    /**
     * For reading a user's repository. Naming its directory spares it git's check of the owner, so only commands that
     * run nothing from its configuration may be used. The user's global ignore rules apply.
     */
    static Git reading(Path top, TimeLimit limit) {
        return new Git(
                top,
                hasWorkTreeAt(top) ? Map.of("GIT_DIR", ".git", "GIT_WORK_TREE", ".") : Map.of("GIT_DIR", "."),
                limit);
    }

    /** For building a repository under none of this machine's configuration, with another's objects to read from. */
    static Git building(Path top, Path borrowedObjects, TimeLimit limit) {
        String quoted = '"' + borrowedObjects.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        return new Git(
                top,
                Map.of(
                        "GIT_CONFIG_GLOBAL", "/dev/null",
                        "GIT_CONFIG_NOSYSTEM", "1",
                        "GIT_DEFAULT_REF_FORMAT", "files",
                        "GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted),
                limit);
    }

    String run(String... arguments) throws IOException, InterruptedException {
        return feed("", arguments);
    }

    String feed(String stdin, String... arguments) throws IOException, InterruptedException {
        return new String(succeed(stdin, arguments), ISO_8859_1);
    }

    /** The one line that the command prints, or nothing if it fails. */
    Optional<String> ask(String... arguments) throws IOException, InterruptedException {
        HostCommand result = execute("", arguments);
        return result.status() == 0 ? Optional.of(new String(result.stdout(), ISO_8859_1).strip()) : Optional.empty();
    }

    /** Where the repository keeps the named file, which for a linked worktree may be in the main one. */
    Path locate(String name) throws IOException, InterruptedException {
        return directory.resolve(new String(succeed("", "rev-parse", "--git-path", name), UTF_8).stripTrailing());
    }

    /** The NUL-separated records that the command prints. */
    List<String> records(String... arguments) throws IOException, InterruptedException {
        String output = run(arguments);
        return output.isEmpty() ? List.of() : List.of(output.split("\0"));
    }

    /** Turns the names that git prints into paths, by way of a URI, which keeps their bytes in any locale. */
    Function<String, Path> paths() {
        return pathsUnder(directory);
    }

    static Function<String, Path> pathsUnder(Path directory) {
        URI top = directory.toUri();
        return name -> Path.of(URI.create(
                top + URLEncoder.encode(name, ISO_8859_1).replace("+", "%20").replace("%2F", "/")));
    }

    private byte[] succeed(String stdin, String... arguments) throws IOException, InterruptedException {
        HostCommand result = execute(stdin, arguments);
        if (result.status() != 0) {
            throw new IOException(
                    "git %s failed in %s: %s\nCheck that the source is a sound repository that Reins may read."
                            .formatted(arguments[0], directory, result.stderr()));
        }
        return result.stdout();
    }

    HostCommand execute(String stdin, String... arguments) throws IOException, InterruptedException {
        var argv = new ArrayList<>(List.of("git", "--no-optional-locks", "--literal-pathspecs"));
        argv.addAll(List.of("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"));
        argv.addAll(List.of(arguments));
        var program = new ProcessBuilder(argv).directory(directory.toFile());
        program.environment().keySet().retainAll(Set.of("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"));
        // A partial clone would otherwise fetch what it lacks, into itself.
        program.environment().putAll(Map.of("GIT_NO_LAZY_FETCH", "1", "GIT_ALLOW_PROTOCOL", "none"));
        program.environment().putAll(env);
        return HostCommand.run(
                program, stdin.getBytes(ISO_8859_1), limit, "Install git to use a repository as a source.");
    }
}
