package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.source.HostCommand;
import dev.reins.schemas.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The git checkout that holds the image's folder. It is only read. */
final class Checkout {
    private static final int MAX_FILES_NAMED = 5;

    private final Program git;
    private final Path folder;

    private Checkout(Program git, Path folder) {
        this.git = git;
        this.folder = folder;
    }

    static Checkout around(Path directory, ReleaseSection release) throws IOException, InterruptedException {
        if (!Files.isDirectory(directory)) {
            throw Field.invalid("--repo", "names %s, which is not a directory".formatted(directory));
        }
        HostCommand top = git(directory, release).run(List.of("rev-parse", "--show-toplevel"));
        if (top.status() != 0) {
            throw new IOException(
                    "Run this in the git checkout that holds the image's folder, or name that with --repo. Git says: "
                            + top.stderr());
        }
        Path root = Path.of(new String(top.stdout(), UTF_8).replaceFirst("\n$", ""));
        Path folder = root.resolve(release.folder());
        if (!Files.isDirectory(folder)) {
            throw Field.invalid("release.folder", "names %s, which is not a directory".formatted(folder));
        }
        return new Checkout(git(root, release), folder.toRealPath());
    }

    private static Program git(Path directory, ReleaseSection release) {
        return new Program(
                "git",
                directory,
                Map.of("GIT_LITERAL_PATHSPECS", "1", "GIT_OPTIONAL_LOCKS", "0"),
                release.stepDeadline(),
                false);
    }

    Path root() {
        return git.directory();
    }

    Path folder() {
        return folder;
    }

    String head() throws IOException, InterruptedException {
        return read("rev-parse", "--verify", "HEAD").strip();
    }

    /** Why an image that is built here and now would not be that of a commit on the branch. */
    List<String> faultsForBuilding(String branch) throws IOException, InterruptedException {
        List<String> faults = new ArrayList<>();
        if (!read("branch", "--show-current").strip().equals(branch)) {
            faults.add("The checkout is not on the branch %s, which release.branch names.".formatted(branch));
        }
        // What git ignores is still in the build's context.
        List<String> changed = inInputs("status", "--porcelain", "--untracked-files=normal", "--ignored").stream()
                .map(line -> line.substring(3))
                .toList();
        if (!changed.isEmpty()) {
            faults.add("The image's inputs differ from the commit: %s. Commit or remove them, ignored ones too."
                    .formatted(some(changed)));
        }
        return faults;
    }

    /** Why the name's commit is no part of the history of HEAD. */
    Optional<String> foreignness(ReleaseName name) throws IOException, InterruptedException {
        return descends("HEAD", name.commit())
                ? Optional.empty()
                : Optional.of("Its commit %s is not an ancestor of HEAD. Check out the release, with its whole history."
                        .formatted(name.commit()));
    }

    /** How the image's inputs at HEAD differ from those of the name's commit. */
    Optional<String> staleness(ReleaseName name) throws IOException, InterruptedException {
        List<String> changed = inInputs("diff", "--name-only", "--no-renames", name.commit(), "HEAD");
        return changed.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "The image's inputs have changed since its commit: %s. Publish again. To go back to an older image, use `reins snapshot rollback`, and from then on `preflight --rolled-back`."
                                .formatted(some(changed)));
    }

    /** Not if either is unknown. */
    boolean descends(String later, String earlier) throws IOException, InterruptedException {
        return git.run(List.of("merge-base", "--is-ancestor", earlier, later)).status() == 0;
    }

    private List<String> inInputs(String... arguments) throws IOException, InterruptedException {
        Stream<String> paths = ImageInputs.paths(folder).stream().map(Path::toString);
        return read(Stream.of(Stream.of(arguments), Stream.of("--"), paths)
                        .flatMap(words -> words)
                        .toArray(String[]::new))
                .lines()
                .toList();
    }

    private String read(String... arguments) throws IOException, InterruptedException {
        return git.succeed("Reading the repository", List.of(arguments));
    }

    private static String some(List<String> files) {
        return String.join(", ", files.subList(0, Math.min(files.size(), MAX_FILES_NAMED)))
                + (files.size() > MAX_FILES_NAMED ? " and %d more".formatted(files.size() - MAX_FILES_NAMED) : "");
    }
}
