package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds a new repository from a user's. Unlike a local clone it takes only reachable objects, so no stash or
 * once-staged secret comes along; unlike a fetch it reuses packed objects without indexing them again.
 */
final class RepositoryCopy {
    private static final String BRANCHES = "refs/heads/";

    /** What to check out: a branch with no commit is unborn, and a commit with no branch is detached. */
    private record Head(@Nullable String branch, @Nullable String commit) {}

    private final Path from;
    private final Path to;
    private final Hidden hidden;
    private final TimeLimit limit;
    private final Git source;
    private final Git target;

    RepositoryCopy(Path from, Path to, Hidden hidden, TimeLimit limit) throws IOException, InterruptedException {
        this.from = from;
        this.to = to;
        this.hidden = hidden;
        this.limit = limit;
        source = Git.reading(from, limit);
        Path objects = source.locate("objects").toRealPath();
        hidden.refuseIfCovers(objects);
        target = Git.building(to, objects, limit);
    }

    void make(@Nullable String ref, @Nullable Integer depth) throws IOException, InterruptedException {
        Map<String, String> refs = sourceRefs();
        Head head = ref == null ? currentHead() : resolve(ref, refs);
        String objectFormat = source.run("rev-parse", "--show-object-format").strip();
        target.run("init", "--quiet", "--template=", "--object-format=" + objectFormat);
        writeShallowBoundary(head, depth);
        writeRefs(head, depth == null ? refs : Map.of());

        boolean asItIs = ref == null && Git.hasWorkTreeAt(from);
        if (asItIs) {
            new FileCopy(hidden, limit).workTree(from, to);
            copyIndex();
        } else if (head.commit() != null) {
            target.run("read-tree", head.commit());
        }
        for (Path path : hidden.inside(from)) {
            target.run("rm", "-rfq", "--cached", "--sparse", "--ignore-unmatch", "--", path.toString());
        }
        // No search for new deltas: it is most of the cost. A partial clone stays without the objects that it lacks.
        target.run(
                "pack-objects",
                "-q",
                "--all",
                "--indexed-objects",
                "--delta-base-offset",
                "--window=0",
                "--compression=1",
                "--non-empty",
                "--missing=allow-any",
                ".git/objects/pack/pack");
        if (!asItIs) {
            target.run("checkout-index", "--all", "--index");
        }
    }

    private Map<String, String> sourceRefs() throws IOException, InterruptedException {
        return source.run("for-each-ref", "--format=%(refname) %(objectname)", BRANCHES, "refs/tags/", "refs/remotes/")
                .lines()
                .map(line -> line.split(" "))
                .collect(Collectors.toMap(fields -> fields[0], fields -> fields[1]));
    }

    private Head currentHead() throws IOException, InterruptedException {
        return new Head(
                source.ask("symbolic-ref", "--quiet", "HEAD").orElse(null),
                commitOf("HEAD").orElse(null));
    }

    private Head resolve(String ref, Map<String, String> refs) throws IOException, InterruptedException {
        String name = new String(ref.getBytes(UTF_8), ISO_8859_1);
        String branch = name.startsWith(BRANCHES) ? name : BRANCHES + name;
        if (refs.containsKey(branch)) {
            return new Head(branch, refs.get(branch));
        }
        Optional<String> commit = commitOf(ref);
        if (commit.isPresent()) {
            return new Head(null, commit.get());
        }
        String fetched = refs.get("refs/remotes/origin/" + name);
        if (fetched == null) {
            throw new IOException(
                    "%s has no branch, tag or commit %s. Check the ref, or fetch it first.".formatted(from, ref));
        }
        return new Head(branch, fetched);
    }

    private Optional<String> commitOf(String ref) throws IOException, InterruptedException {
        return source.ask("rev-parse", "--quiet", "--verify", "--end-of-options", ref + "^{commit}")
                .filter(id -> id.matches("\\p{XDigit}+"));
    }

    private void writeRefs(Head head, Map<String, String> others) throws IOException {
        var refs = new TreeMap<>(others);
        if (head.branch() != null && head.commit() != null) {
            refs.put(head.branch(), head.commit());
        }
        write(
                "packed-refs",
                refs.entrySet().stream()
                        .map(ref -> ref.getValue() + " " + ref.getKey())
                        .toList());
        write("HEAD", List.of(head.branch() != null ? "ref: " + head.branch() : requireNonNull(head.commit(), "HEAD")));
    }

    private void writeShallowBoundary(Head head, @Nullable Integer depth) throws IOException, InterruptedException {
        var boundary = new TreeSet<String>();
        Path inherited = source.locate("shallow");
        if (Files.exists(inherited)) {
            boundary.addAll(Files.readAllLines(inherited, ISO_8859_1));
        }
        if (depth != null && head.commit() != null) {
            boundary.addAll(commitsAtDepth(head.commit(), depth));
        }
        if (!boundary.isEmpty()) {
            write("shallow", boundary);
        }
    }

    private List<String> commitsAtDepth(String tip, int depth) throws IOException, InterruptedException {
        List<String> level = List.of(tip);
        if (depth <= 1) {
            return level;
        }
        Map<String, List<String>> parents = source.run("rev-list", "--parents", tip, "--")
                .lines()
                .map(line -> List.of(line.split(" ")))
                .collect(Collectors.toMap(List::getFirst, ids -> ids.subList(1, ids.size())));
        var seen = new HashSet<>(level);
        for (int reached = 1; reached < depth && !level.isEmpty(); reached++) {
            level = level.stream()
                    .flatMap(commit -> parents.getOrDefault(commit, List.of()).stream())
                    .filter(seen::add)
                    .toList();
        }
        return level;
    }

    /** Stages what the user has staged. Files that a sparse checkout leaves out do not count as deleted. */
    private void copyIndex() throws IOException, InterruptedException {
        var entries = new StringBuilder();
        var leftOut = new StringBuilder();
        Function<String, Path> paths = source.paths();
        // Each record is "TAG MODE OBJECT STAGE\tNAME".
        for (String entry : source.records("ls-files", "-z", "-t", "--stage")) {
            entries.append(entry, 2, entry.length()).append('\0');
            String name = entry.substring(entry.indexOf('\t') + 1);
            if (entry.startsWith("S") && Files.notExists(paths.apply(name), LinkOption.NOFOLLOW_LINKS)) {
                leftOut.append(name).append('\0');
            }
        }
        target.feed(entries.toString(), "update-index", "-z", "--index-info");
        if (!leftOut.isEmpty()) {
            target.feed(leftOut.toString(), "update-index", "-z", "--skip-worktree", "--stdin");
        }
        target.run("update-index", "-q", "--unmerged", "--refresh");
    }

    private void write(String gitFile, Collection<String> lines) throws IOException {
        Files.write(to.resolve(".git").resolve(gitFile), lines, ISO_8859_1);
    }
}
