package dev.reins.schemas;

import java.util.List;
import java.util.stream.IntStream;

/** A request's {@code artifacts}. */
public final class ArtifactPatterns {
    private static final int MAX_PATTERNS = 32;

    private ArtifactPatterns() {}

    /** The patterns in their one spelling, from the workspace. Refuses any that cannot mean what it seems to. */
    public static List<String> of(RunRequest request) {
        List<String> given = request.artifacts();
        if (given.size() > MAX_PATTERNS) {
            throw Field.invalid(
                    "artifacts", "may hold at most %d patterns. Use * or ** to join some".formatted(MAX_PATTERNS));
        }
        return IntStream.range(0, given.size())
                .mapToObj(i -> checked("artifacts[" + i + "]", given.get(i)))
                .toList();
    }

    private static String checked(String field, String given) {
        String pattern = WorkspacePath.relative(field, given.endsWith("/") ? given + "**" : given);
        List<String> names = List.of(pattern.split("/"));
        if (pattern.chars().anyMatch(Character::isISOControl)) {
            throw Field.invalid(field, "holds a control character. Match it with ?");
        } else if (names.stream().anyMatch(name -> name.contains("**") && !name.equals("**"))) {
            throw Field.invalid(field, "may have ** only as a whole name, as in out/**/*.png");
        } else if (given.matches("!.*|~/.*|.*\\{.*,.*}.*")) {
            throw Field.invalid(
                    field, "may use *, ** and ?, but not !, ~ or {a,b}. Give a pattern for each kind of file");
        } else if (names.stream().anyMatch(".git"::equalsIgnoreCase)) {
            throw Field.invalid(field, "cannot match inside .git. Copy the file out of it");
        }
        return pattern;
    }
}
