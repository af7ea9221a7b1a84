package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Turn;
import dev.reins.harnesses.events.Event;
import dev.reins.schemas.Json;
import dev.reins.schemas.Text;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows what an agent says and does, and what it was refused or waits for. */
final class EventView {
    private static final int TOOL_LINES = 6;
    private static final int MAX_LINE_CHARS = 200;
    private static final int MAX_REMEMBERED_WARNINGS = 100;

    private final Terminal terminal;
    private final Terminal.Channel out;
    private final String runId;
    private final UnaryOperator<String> commandLine;
    /** The heading of each call that has no result yet. */
    private final Map<String, List<String>> openCalls = new HashMap<>();

    private final Set<String> shownWarnings = new HashSet<>();
    /** The arguments or the result whose pieces are coming in. */
    private StringBuilder pieces = new StringBuilder();

    private String toolName = "";
    private @Nullable String latestCall;
    private boolean midLine;

    /** @param commandLine makes the line to type from a subcommand and its arguments */
    EventView(Terminal terminal, String runId, UnaryOperator<String> commandLine) {
        this.terminal = terminal;
        this.out = terminal.out();
        this.runId = runId;
        this.commandLine = commandLine;
    }

    void show(Event.Body event) {
        switch (event) {
            case Event.TextContent content -> {
                out.text(content.voice() == Event.Voice.MESSAGE ? Style.PLAIN : Style.DIM, content.delta());
                midLine = !content.delta().endsWith("\n");
            }
            case Event.TextEnd _ -> endLine();
            case Event.ToolCallStart call -> toolName = call.name();
            case Event.ToolCallArgs arguments -> pieces.append(arguments.delta());
            case Event.ToolCallEnd(String id) -> {
                openCalls.put(id, excerpt(heading(takePieces())));
                name(id);
            }
            case Event.ToolCallResult result -> {
                pieces.append(result.content());
                if (!result.more()) {
                    end(result.toolCallId(), result.outcome());
                }
            }
            case Event.Warning(String message) -> warn(message);
            case Event.CommandRefused refused -> {
                note(
                        Style.RED,
                        (refused.approvalId() == null ? "✗ Refused by the policy: " : "✗ Denied: ")
                                + Harmless.spelt(refused.command()));
                remember(Turn.policyWarning(refused.command()));
            }
            case Event.ApprovalRequested(String id, String command) -> {
                note(Style.YELLOW, "? The agent asks to run: " + Harmless.spelt(command));
                note(Style.YELLOW, "    " + commandLine.apply("approve %s %s".formatted(runId, id)));
                note(Style.YELLOW, "    " + commandLine.apply("deny %s %s".formatted(runId, id)));
            }
            case Event.ApprovalGranted granted -> note(Style.GREEN, "✓ Approved: " + Harmless.spelt(granted.command()));
            case Event.RunStarted _,
                    Event.RunEnded _,
                    Event.Status _,
                    Event.TextStart _,
                    Event.ReasoningStart _,
                    Event.ReasoningEnd _ -> {}
        }
    }

    /** Judged by the warning's start, as a run keeps only the start of a long one. */
    boolean hasShown(String warning) {
        return shownWarnings.contains(Text.cap(warning, MAX_LINE_CHARS));
    }

    private void warn(String text) {
        note(Style.YELLOW, "! " + text);
        remember(text);
    }

    private void remember(String warning) {
        if (shownWarnings.size() < MAX_REMEMBERED_WARNINGS) {
            shownWarnings.add(Text.cap(warning, MAX_LINE_CHARS));
        }
    }

    private void note(Style style, String text) {
        endLine();
        terminal.err().line(style, text);
    }

    private void endLine() {
        if (midLine) {
            midLine = false;
            out.endLine(Style.PLAIN, "");
        }
    }

    private String takePieces() {
        String whole = pieces.toString();
        pieces = new StringBuilder();
        return whole;
    }

    private String heading(String arguments) {
        if (toolName.equals("shell")) {
            return "$ " + commandOf(arguments);
        }
        return "> " + toolName + " " + arguments;
    }

    private static String commandOf(String arguments) {
        try {
            return Json.read(arguments.getBytes(UTF_8), JsonNode.class)
                    .path("command")
                    .asText();
        } catch (UncheckedIOException tooLong) {
            return arguments;
        }
    }

    private void name(String call) {
        latestCall = call;
        openCalls.getOrDefault(call, List.of()).forEach(line -> out.line(Style.CYAN, line));
    }

    private void end(String call, Signal.@Nullable ToolOutcome outcome) {
        // With calls side by side, one that ends is named again, so that its output stands under it.
        if (!call.equals(latestCall)) {
            name(call);
        }
        openCalls.remove(call);
        excerpt(takePieces()).forEach(line -> out.line(Style.DIM, "  │ " + line));
        if (outcome != Signal.ToolOutcome.SUCCEEDED) {
            out.line(
                    Style.RED,
                    "  └ " + (outcome == null ? "unfinished" : outcome.name().toLowerCase(Locale.ROOT)));
        }
    }

    private static List<String> excerpt(String text) {
        String trimmed = text.stripTrailing();
        long count = trimmed.lines().count();
        long shown = count == TOOL_LINES + 1 ? count : TOOL_LINES;
        return Stream.concat(
                        trimmed.lines().limit(shown).map(line -> Text.cap(line, MAX_LINE_CHARS)),
                        count > shown ? Stream.of("… " + (count - shown) + " more lines") : Stream.empty())
                .toList();
    }
}
