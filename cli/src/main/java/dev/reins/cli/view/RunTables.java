package dev.reins.cli.view;

import dev.reins.schemas.Run;
import dev.reins.schemas.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs laid out in columns. */
public final class RunTables {
    private static final int STATUS_COLUMN = 1;
    private static final int MAX_LABELS_CHARS = 60;
    private static final int MIN_LABELS_WIDTH = 8;
    private static final int GAP = 2;
    private static final int NAME_WIDTH = 10;

    private RunTables() {}

    public static void list(List<Run> runs, Instant now, Terminal.Channel out) {
        List<String> header = List.of("RUN", "STATUS", "HARNESS", "CREATED", "DURATION", "LABELS");
        List<List<String>> rows = runs.stream()
                .map(run -> Stream.of(
                                run.runId(),
                                run.status().wireName()
                                        + (run.error() == null
                                                ? ""
                                                : " (" + run.error().code() + ")"),
                                run.harness(),
                                Wording.ago(run.createdAt(), now),
                                Wording.duration(Wording.elapsed(run, now)),
                                Text.cap(Wording.labels(run), MAX_LABELS_CHARS))
                        .map(Harmless::oneLine)
                        .toList())
                .toList();
        int[] widths = IntStream.range(0, header.size())
                .map(column -> Stream.concat(Stream.of(header), rows.stream())
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        int[] fitted = fit(widths, out.width());
        row(header, fitted, Style.PLAIN, out);
        for (int i = 0; i < rows.size(); i++) {
            row(rows.get(i), fitted, Style.of(runs.get(i).status()), out);
        }
    }

    /** Drops columns from the right and gives the labels what room is left. The id and the status always stay whole. */
    private static int[] fit(int[] widths, int screen) {
        int left = screen;
        int labels = widths.length - 1;
        for (int column = 0; column < labels; column++) {
            if (column > STATUS_COLUMN && widths[column] > left) {
                return Arrays.copyOf(widths, column);
            }
            left -= widths[column] + GAP;
        }
        int[] fitted = widths.clone();
        fitted[labels] = left;
        return left < MIN_LABELS_WIDTH ? Arrays.copyOf(widths, labels) : fitted;
    }

    private static void row(List<String> cells, int[] widths, Style status, Terminal.Channel out) {
        int last = widths.length - (cells.get(widths.length - 1).isEmpty() ? 2 : 1);
        for (int column = 0; column <= last; column++) {
            String cell = cells.get(column);
            out.text(
                    column == STATUS_COLUMN ? status : Style.PLAIN,
                    column == last ? ScreenWidth.cut(cell, widths[column]) : padded(cell, widths[column] + GAP));
        }
        out.endLine(Style.PLAIN, "");
    }

    public static void details(Run run, Instant now, Terminal.Channel out) {
        field(out, "Run", Style.BOLD, run.runId());
        field(out, "Status", Style.of(run.status()), run.status().wireName());
        field(out, "Detail", Style.PLAIN, run.detail());
        field(out, "Error", Style.RED, run.error() == null ? null : Wording.error(run.error()));
        run.approvals().forEach(approval -> field(out, "Approval", Style.YELLOW, Wording.approval(approval)));
        field(out, "Harness", Style.PLAIN, run.harness());
        field(out, "Thread", Style.PLAIN, run.threadId());
        field(out, "Labels", Style.PLAIN, Wording.labels(run));
        field(
                out,
                "Created",
                Style.PLAIN,
                "%s (%s)"
                        .formatted(run.createdAt().truncatedTo(ChronoUnit.SECONDS), Wording.ago(run.createdAt(), now)));
        field(out, "Duration", Style.PLAIN, Wording.duration(Wording.elapsed(run, now)));
        field(out, "Exit code", Style.PLAIN, run.exitCode());
        field(out, "Usage", Style.PLAIN, run.usage() == null ? null : Wording.usage(run.usage()));
        field(out, "Changes", Style.PLAIN, run.changes() == null ? null : Wording.changes(run.changes()));
        field(out, "Pushed", Style.PLAIN, run.published() == null ? null : Wording.published(run.published()));
        run.artifacts().forEach(artifact -> field(out, "Artifact", Style.PLAIN, Wording.artifact(artifact)));
        field(out, "Entries", Style.PLAIN, run.lastSeq());
        run.warnings().forEach(warning -> field(out, "Warning", Style.YELLOW, warning));
        field(out, "Result", Style.PLAIN, run.result());
        field(
                out,
                "Output",
                Style.PLAIN,
                run.output() == null ? null : run.output().toPrettyString());
    }

    private static void field(Terminal.Channel out, String name, Style style, @Nullable Object value) {
        String text = Harmless.text(Objects.toString(value, "")).strip();
        if (!text.isEmpty()) {
            out.text(Style.DIM, padded(name, NAME_WIDTH));
            out.endLine(style, text.replace("\n", "\n" + " ".repeat(NAME_WIDTH)));
        }
    }

    private static String padded(String text, int width) {
        return text + " ".repeat(width - text.length());
    }
}
