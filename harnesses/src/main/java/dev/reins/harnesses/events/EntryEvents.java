package dev.reins.harnesses.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.events.Brackets.OpenCall;
import dev.reins.harnesses.events.Brackets.OpenText;
import dev.reins.harnesses.events.Event.Voice;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the events of one entry: numbers them, splits long texts, and closes whatever it opens. */
final class EntryEvents {
    /** At six bytes for an escaped character, an event still fits a WebSocket frame. */
    static final int MAX_PIECE_CHARS = 128 * 1024;

    static final int MAX_OPEN_CALLS = 64;

    private static final int MAX_KEY_CHARS = 64;
    private static final int MAX_NAME_CHARS = 256;
    private static final int MAX_NOTE_CHARS = 8000;

    private final String runId;
    private final long seq;
    private final long at;
    private final List<Event> events = new ArrayList<>(4);
    private Brackets brackets;

    EntryEvents(String runId, long seq, long at, Brackets brackets) {
        this.runId = runId;
        this.seq = seq;
        this.at = at;
        this.brackets = brackets;
    }

    List<Event> events() {
        return events;
    }

    Brackets brackets() {
        return brackets;
    }

    void add(Signal signal) {
        switch (signal) {
            case Signal.Message(String text, boolean fragment) -> say(Voice.MESSAGE, text, fragment);
            case Signal.Reasoning(String text, boolean fragment) -> say(Voice.REASONING, text, fragment);
            case Signal.Started _ -> {
                closeText();
                brackets = brackets.afterHandshake();
            }
            case Signal.ToolStarted call -> start(call);
            case Signal.ToolEnded result -> end(result);
            case Signal.Warning(String text) -> {
                closeText();
                if (!text.isBlank()) {
                    emit(new Event.Warning(Text.cap(text, MAX_NOTE_CHARS)));
                }
            }
            case Signal.Printed(String id, String text, boolean fragment) ->
                brackets = fragment ? brackets.printed(keyOf(id), text) : brackets;
            // The final run reports these, and a ruling follows each request.
            default -> closeText();
        }
    }

    void add(StatusChange change) {
        if (!change.status().isFinal() && !change.onlyTellsUsage()) {
            String detail = change.detail();
            emit(new Event.Status(change.status(), detail == null ? null : Text.cap(detail, MAX_NOTE_CHARS)));
        }
    }

    void add(Ruling ruling) {
        String command = Text.cap(ruling.command(), MAX_PIECE_CHARS);
        String id = ruling.approvalId() == null ? null : Text.cap(ruling.approvalId(), MAX_NAME_CHARS);
        if (ruling.decision() == Ruling.Decision.DENY) {
            emit(new Event.CommandRefused(id, command));
        } else if (id != null) {
            emit(
                    ruling.decision() == Ruling.Decision.ASK
                            ? new Event.ApprovalRequested(id, command)
                            : new Event.ApprovalGranted(id, command));
        }
    }

    void closeAll() {
        closeText();
        brackets.calls().forEach(call -> close(call, "", null));
    }

    private void say(Voice voice, String text, boolean fragment) {
        OpenText open = brackets.text();
        if (open == null || !fragment || open.voice() != voice) {
            closeText();
            if (text.isEmpty()) {
                return;
            }
            open = new OpenText(voice, nextName());
            if (voice == Voice.REASONING) {
                emit(new Event.ReasoningStart(open.messageId()));
            }
            emit(new Event.TextStart(voice, open.messageId()));
            brackets = brackets.with(open);
        }
        for (String piece : pieces(text)) {
            emit(new Event.TextContent(voice, open.messageId(), piece));
        }
        if (!fragment) {
            closeText();
        }
    }

    private void closeText() {
        OpenText open = brackets.text();
        if (open != null) {
            emit(new Event.TextEnd(open.voice(), open.messageId()));
            if (open.voice() == Voice.REASONING) {
                emit(new Event.ReasoningEnd(open.messageId()));
            }
            brackets = brackets.with(null);
        }
    }

    private void start(Signal.ToolStarted call) {
        closeText();
        String key = keyOf(call.id());
        if (brackets.call(key).isEmpty()) {
            JsonNode arguments = call.arguments();
            open(key, call.name(), arguments.isMissingNode() || arguments.isNull() ? "{}" : arguments.toString());
        }
    }

    private void end(Signal.ToolEnded result) {
        closeText();
        String key = keyOf(result.id());
        Optional<OpenCall> call = brackets.call(key);
        if (call.isPresent() || !key.equals(brackets.lastEnded())) {
            close(call.orElseGet(() -> open(key, "", "{}")), result.output(), result.outcome());
        }
    }

    private OpenCall open(String key, String name, String arguments) {
        if (brackets.calls().size() == MAX_OPEN_CALLS) {
            close(brackets.calls().getFirst(), "", null);
        }
        String id = nextName();
        emit(new Event.ToolCallStart(id, name.isBlank() ? "unknown" : Text.cap(name, MAX_NAME_CHARS)));
        pieces(arguments).forEach(piece -> emit(new Event.ToolCallArgs(id, piece)));
        emit(new Event.ToolCallEnd(id));
        var call = new OpenCall(key, id, "");
        brackets = brackets.opened(call);
        return call;
    }

    private void close(OpenCall call, String output, Signal.@Nullable ToolOutcome outcome) {
        String whole = call.result(output);
        List<String> pieces = whole.isEmpty() ? List.of("") : pieces(whole);
        for (int i = 0; i < pieces.size(); i++) {
            emit(new Event.ToolCallResult(
                    call.toolCallId(), nextName(), pieces.get(i), outcome, i < pieces.size() - 1));
        }
        brackets = brackets.closed(call);
    }

    /** Agents reuse their own ids from run to run, and a client keeps the messages of many runs in one list. */
    private String nextName() {
        return runId + ":" + seq + "." + (events.size() + 1);
    }

    private void emit(Event.Body body) {
        events.add(new Event(new EventId(seq, events.size() + 1), at, body));
    }

    private static String keyOf(String agentsId) {
        // Through UTF-8, so that half a character reads the same after the key has been stored.
        byte[] bytes = agentsId.getBytes(UTF_8);
        return bytes.length <= MAX_KEY_CHARS ? new String(bytes, UTF_8) : Sha256.hex(bytes);
    }

    private static List<String> pieces(String text) {
        List<String> pieces = new ArrayList<>(1);
        for (int start = 0, end; start < text.length(); start = end) {
            end = Math.min(text.length(), start + MAX_PIECE_CHARS);
            if (end < text.length() && Character.isHighSurrogate(text.charAt(end - 1))) {
                end--;
            }
            pieces.add(text.substring(start, end));
        }
        return pieces;
    }
}
