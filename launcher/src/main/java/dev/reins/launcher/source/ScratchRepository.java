package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A repository on the launcher in which one commit is made, under no configuration but its own. */
public final class ScratchRepository {
    private final Path directory;
    private final TimeLimit limit;
    private final Git git;

    /** @param author also the committer */
    public record Signature(String author, Instant at, String message) {}

    public ScratchRepository(Path emptyDirectory, TimeLimit limit) throws IOException, InterruptedException {
        this.directory = emptyDirectory;
        this.limit = limit;
        this.git = git(Map.of());
        Files.createDirectory(workTree());
        git.run("init", "--quiet", "--template=");
        // On macOS, git would otherwise change the case and the accents of names.
        git.run("config", "core.ignoreCase", "false");
        git.run("config", "core.precomposeUnicode", "false");
    }

    public Path workTree() {
        return directory.resolve("files");
    }

    Git git(Map<String, String> more) {
        var env = new HashMap<>(more);
        env.putAll(Map.of(
                "HOME", directory.toString(),
                "XDG_CONFIG_HOME", directory.toString(),
                "GIT_CONFIG_GLOBAL", "/dev/null",
                "GIT_CONFIG_NOSYSTEM", "1",
                "GIT_ATTR_NOSYSTEM", "1",
                "GIT_DEFAULT_HASH", "sha1",
                "GIT_DIR", "../git",
                "GIT_WORK_TREE", "."));
        return new Git(workTree(), env, limit);
    }

    /**
     * Commits the changes on top of a commit that has been fetched. The same arguments give the same commit.
     *
     * @return empty if they change nothing
     */
    public Optional<String> commit(Optional<String> parent, ChangedFiles changes, Signature signature)
            throws IOException, InterruptedException {
        git.run("read-tree", parent.orElse("--empty"));
        String before = git.run("write-tree").strip();
        refuseSubmodules(changes);
        refuseFilters(changes);
        git.feed(terminated(changes.removed()), "update-index", "--force-remove", "-z", "--stdin");
        // From the work tree, so that line ends are converted as the repository's attributes ask.
        git.feed(terminated(changes.files()), "update-index", "--add", "--replace", "-z", "--stdin");
        List<String> links = new ArrayList<>();
        for (var link : changes.links().entrySet()) {
            links.add("120000 %s\t%s".formatted(store("blob", link.getValue()), link.getKey()));
        }
        git.feed(terminated(links), "update-index", "-z", "--index-info");
        String tree = git.run("write-tree").strip();
        if (tree.equals(before)) {
            return Optional.empty();
        }
        // Written out, since no argument or variable keeps its characters in every locale.
        String stamp = signature.author() + " " + signature.at().getEpochSecond() + " +0000\n";
        String commit =
                "tree " + tree + "\n" + parent.map(id -> "parent " + id + "\n").orElse("") + "author " + stamp
                        + "committer " + stamp + "\n" + signature.message() + "\n";
        return Optional.of(store("commit", new String(commit.getBytes(UTF_8), ISO_8859_1)));
    }

    private String store(String type, String content) throws IOException, InterruptedException {
        return git.feed(content, "hash-object", "-w", "-t", type, "--stdin").strip();
    }

    private void refuseSubmodules(ChangedFiles changes) throws IOException, InterruptedException {
        for (String entry : git.records("ls-files", "--stage", "-z")) {
            String inside = entry.substring(entry.indexOf('\t') + 1) + "/";
            if (entry.startsWith("160000") && changes.names().anyMatch(name -> name.startsWith(inside))) {
                throw new Refusal(
                        ErrorCode.PUBLISH_FAILED,
                        "Files changed in the submodule %s, which a commit of this repository cannot hold. Nothing was pushed. Make the submodule the source of a run of its own."
                                .formatted(ChangedFiles.readable(inside)));
            }
        }
    }

    /** Without its filter, a file that is meant to be stored encrypted or elsewhere would be pushed as it is. */
    private void refuseFilters(ChangedFiles changes) throws IOException, InterruptedException {
        String[] answers = git.feed(terminated(changes.files()), "check-attr", "--cached", "-z", "--stdin", "filter")
                .split("\0", -1);
        for (int i = 0; i + 2 < answers.length; i += 3) {
            if (!Set.of("unspecified", "unset").contains(answers[i + 2])) {
                throw new Refusal(
                        ErrorCode.PUBLISH_FAILED,
                        "The repository stores %s through the filter %s, and Reins runs no filters. Nothing was pushed. Apply the run's patch in a checkout that has it."
                                .formatted(ChangedFiles.readable(answers[i]), answers[i + 2]));
            }
        }
    }

    private static String terminated(Collection<String> records) {
        return records.stream().map(record -> record + "\0").collect(Collectors.joining());
    }
}
