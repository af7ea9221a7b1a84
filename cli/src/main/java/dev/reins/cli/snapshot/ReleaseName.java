package dev.reins.cli.snapshot;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code PREFIX-COMMIT-RUN}: it says what was built, and is never given twice. */
record ReleaseName(String prefix, String commit, String runId) {
    static final String PREFIX = "(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*";
    static final String RUN_ID = "[0-9]{1,20}";
    private static final int COMMIT_DIGITS = 12;
    private static final Pattern NAME =
            Pattern.compile("([a-z0-9][a-z0-9-]*)-([0-9a-f]{%d})-(%s)".formatted(COMMIT_DIGITS, RUN_ID));

    ReleaseName {
        commit = commit.substring(0, COMMIT_DIGITS);
    }

    static Optional<ReleaseName> parse(String text) {
        Matcher name = NAME.matcher(text);
        return name.matches()
                ? Optional.of(new ReleaseName(name.group(1), name.group(2), name.group(3)))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return prefix + "-" + commit + "-" + runId;
    }
}
