package dev.reins.cli.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.Approval;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.Changes;
import dev.reins.schemas.Published;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.Usage;
import dev.reins.schemas.Visit;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How figures and outcomes are put to people. */
public final class Wording {
    private static final int MAX_ARTIFACTS_SHOWN = 10;

    private Wording() {}

    /**
     * How the run stands, how long it took, what it spent and changed, and why it failed.
     *
     * @param commandLine makes the line to type from a subcommand and its arguments
     */
    public static String outcome(Run run, Instant now, UnaryOperator<String> commandLine) {
        var text = new StringBuilder("%s %s".formatted(run.runId(), run.status().wireName()));
        if (run.status().isFinal()) {
            text.append(run.status() == RunStatus.SUCCEEDED ? " in " : " after ")
                    .append(duration(elapsed(run, now)));
        }
        if (run.usage() != null) {
            text.append(" (").append(usage(run.usage())).append(')');
        }
        boolean changed = run.changes() != null && run.changes().files() > 0;
        if (changed) {
            text.append(", %s; see `%s`"
                    .formatted(changes(requireNonNull(run.changes())), commandLine.apply("diff " + run.runId())));
        }
        if (run.published() != null) {
            text.append("\nPushed ").append(published(run.published()));
        }
        if (run.error() != null) {
            text.append(changed ? "\n" : ": ").append(error(run.error()));
        }
        return text.toString();
    }

    static String error(RunError error) {
        return error.code() + ": " + error.message().strip();
    }

    static String changes(Changes changes) {
        return String.format(
                Locale.ROOT,
                "%,d %s changed (+%,d -%,d)",
                changes.files(),
                changes.files() == 1 ? "file" : "files",
                changes.insertions(),
                changes.deletions());
    }

    public static String approval(Approval approval) {
        return approval.id() + "  " + Harmless.spelt(approval.command());
    }

    static String published(Published published) {
        return published.commit() + " to " + published.branch();
    }

    public static String artifact(Artifact artifact) {
        return "%8s  %s".formatted(size(artifact.size()), Harmless.oneLine(artifact.path()));
    }

    /** Marked as {@code ls -F} does. */
    public static String entry(Visit.DirectoryEntry entry) {
        String mark = switch (entry.kind()) {
            case DIRECTORY -> "/";
            case LINK -> "@";
            case FILE, OTHER -> "";
        };
        return "%8s  %s%s"
                .formatted(entry.size() == null ? "" : size(entry.size()), Harmless.oneLine(entry.name()), mark);
    }

    /** The first few, and how to get them all. */
    static String artifacts(Run run, UnaryOperator<String> commandLine) {
        int more = run.artifacts().size() - MAX_ARTIFACTS_SHOWN;
        return run.artifacts().stream()
                .limit(MAX_ARTIFACTS_SHOWN)
                .map(Wording::artifact)
                .collect(Collectors.joining(
                        "\n",
                        "Artifacts, for `%s`:\n".formatted(commandLine.apply("artifacts " + run.runId() + " -o DIR")),
                        more > 0 ? "\n  and %d more".formatted(more) : ""));
    }

    static String size(long bytes) {
        int unit = Math.min(3, (Long.toString(bytes).length() - 1) / 3);
        return unit == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %cB", bytes / Math.pow(1000, unit), " kMG".charAt(unit));
    }

    static String usage(Usage usage) {
        return String.format(Locale.ROOT, "%,d tokens in, %,d out", usage.inputTokens(), usage.outputTokens())
                + (usage.costUsd() == null ? "" : String.format(Locale.ROOT, ", $%.4f", usage.costUsd()));
    }

    static Duration elapsed(Run run, Instant now) {
        return Duration.between(run.createdAt(), requireNonNullElse(run.finishedAt(), now));
    }

    static String duration(Duration length) {
        long millis = Math.max(0, length.toMillis());
        if (millis < 60_000) {
            return millis / 1000 + "." + millis % 1000 / 100 + "s";
        } else if (length.toHours() == 0) {
            return length.toMinutes() + "m" + length.toSecondsPart() + "s";
        }
        return length.toDays() == 0
                ? length.toHours() + "h" + length.toMinutesPart() + "m"
                : length.toDays() + "d" + length.toHoursPart() + "h";
    }

    static String ago(Instant then, Instant now) {
        // Its largest unit alone.
        return duration(Duration.between(then, now)).replaceFirst("^(\\d+)(?:\\.\\d)?([a-z]).*", "$1$2 ago");
    }

    static String labels(Run run) {
        return new TreeMap<>(run.labels())
                .entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
    }

    /** The word as a shell must be given it. */
    public static String shellWord(String word) {
        return word.matches("[\\w./:=@+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Our own exceptions have whole sentences. Another's message is often no more than a path. */
    public static String failure(Throwable failure) {
        return failure instanceof Refusal || failure.getClass() == IOException.class
                ? String.valueOf(failure.getMessage())
                : failure.toString();
    }

    public static Throwable rootCause(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList()
                .getLast();
    }
}
