package dev.reins.cli.view;

import dev.reins.harnesses.Signal;
import dev.reins.schemas.Text;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows what an agent says and does. */
final class SignalView {
    private static final int TOOL_LINES = 6;
    private static final int MAX_LINE_CHARS = 200;
    private static final int MAX_REMEMBERED_WARNINGS = 100;

    private final Terminal terminal;
    private final Terminal.Channel out;
    private final Set<String> openCalls = new HashSet<>();
    private final Set<String> shownWarnings = new HashSet<>();
    private @Nullable String latestCall;
    private @Nullable Style openFragments;

    SignalView(Terminal terminal) {
        this.terminal = terminal;
        this.out = terminal.out();
    }

    void show(Signal signal) {
        switch (signal) {
            case Signal.Message(String text, boolean fragment) -> prose(Style.PLAIN, text, fragment);
            case Signal.Reasoning(String text, boolean fragment) -> prose(Style.DIM, text, fragment);
            case Signal.ToolStarted call -> start(call);
            case Signal.ToolEnded ended -> end(ended);
            case Signal.Warning(String text) -> warn(text);
            // The run's last line reports these.
            case Signal.Spent _, Signal.Ended _, Signal.Started _, Signal.Cue _, Signal.Asked _ -> {}
        }
    }

    void endFragments() {
        if (openFragments != null) {
            openFragments = null;
            out.endLine(Style.PLAIN, "");
        }
    }

    /** Judged by the warning's start, as a run keeps only the start of a long one. */
    boolean hasShown(String warning) {
        return shownWarnings.contains(Text.cap(warning, MAX_LINE_CHARS));
    }

    private void warn(String text) {
        terminal.err().line(Style.YELLOW, "! " + text);
        if (shownWarnings.size() < MAX_REMEMBERED_WARNINGS) {
            shownWarnings.add(Text.cap(text, MAX_LINE_CHARS));
        }
    }

    private void prose(Style style, String text, boolean fragment) {
        if (!fragment || style != openFragments) {
            endFragments();
        }
        if (fragment) {
            openFragments = style;
            out.text(style, text);
        } else {
            out.line(style, text.stripTrailing());
        }
    }

    private void start(Signal.ToolStarted call) {
        // With calls side by side, one that ends is named again, so that its output stands under it.
        if (openCalls.add(call.id()) || !call.id().equals(latestCall)) {
            endFragments();
            latestCall = call.id();
            excerpt(
                    Style.CYAN,
                    "",
                    call.name().equals("shell")
                            ? "$ " + call.arguments().path("command").asText()
                            : "> " + call.name() + " " + call.arguments());
        }
    }

    private void end(Signal.ToolEnded ended) {
        endFragments();
        openCalls.remove(ended.id());
        excerpt(Style.DIM, "  │ ", ended.output());
        if (ended.outcome() != Signal.ToolOutcome.SUCCEEDED) {
            out.line(Style.RED, "  └ " + ended.outcome().name().toLowerCase(Locale.ROOT));
        }
    }

    private void excerpt(Style style, String margin, String text) {
        String trimmed = text.stripTrailing();
        long count = trimmed.lines().count();
        long shown = count == TOOL_LINES + 1 ? count : TOOL_LINES;
        trimmed.lines().limit(shown).forEach(line -> out.line(style, margin + Text.cap(line, MAX_LINE_CHARS)));
        if (count > shown) {
            out.line(Style.DIM, margin + "… " + (count - shown) + " more lines");
        }
    }
}
