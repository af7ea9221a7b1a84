package dev.reins.harnesses.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.events.Event.Voice;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Events as AG-UI 1.0 spells them, each on one line. For one thread at a time. */
public final class EventJson {
    private static final String PROTOCOL_VERSION = "1.0";

    /** The run holds the result too, and the two together must fit a WebSocket frame. */
    private static final int MAX_REPEATED_BYTES = 192 * 1024;

    private static final int MAX_ERROR_CHARS = 8000;

    /** Nearly every event has some of these, so they are encoded once. */
    private static final SerializedString TYPE = new SerializedString("type");

    private static final SerializedString TIMESTAMP = new SerializedString("timestamp");
    private static final SerializedString MESSAGE_ID = new SerializedString("messageId");

    private final ByteArrayBuilder out = new ByteArrayBuilder();
    private final JsonGenerator json;
    private long at;

    public EventJson() {
        try {
            json = Json.MAPPER.createGenerator(out).setRootValueSeparator(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] bytes(Event event) {
        try {
            at = event.at();
            out.reset();
            json.writeStartObject();
            write(event.body());
            while (!json.getOutputContext().inRoot()) {
                json.writeEndObject();
            }
            json.flush();
            return out.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private EventJson write(Event.Body body) throws IOException {
        return switch (body) {
            case Event.RunStarted(Event.Names names, Run run) ->
                type("RUN_STARTED")
                        .names(names)
                        .text("protocolVersion", PROTOCOL_VERSION)
                        .object("metadata")
                        .text("runId", run.runId())
                        .text("harness", run.harness());
            case Event.RunEnded(Event.Names names, Run run) ->
                (run.status() == RunStatus.SUCCEEDED ? finished(names, run) : error(run))
                        .object("metadata")
                        .value("run", run);
            case Event.TextStart(Voice voice, String id) ->
                message(voice == Voice.MESSAGE ? "TEXT_MESSAGE_START" : "REASONING_MESSAGE_START", id)
                        .text("role", voice == Voice.MESSAGE ? "assistant" : "reasoning");
            case Event.TextContent(Voice voice, String id, String delta) ->
                message(voice == Voice.MESSAGE ? "TEXT_MESSAGE_CONTENT" : "REASONING_MESSAGE_CONTENT", id)
                        .text("delta", delta);
            case Event.TextEnd(Voice voice, String id) ->
                message(voice == Voice.MESSAGE ? "TEXT_MESSAGE_END" : "REASONING_MESSAGE_END", id);
            case Event.ReasoningStart(String id) -> message("REASONING_START", id);
            case Event.ReasoningEnd(String id) -> message("REASONING_END", id);
            case Event.ToolCallStart(String id, String name) ->
                type("TOOL_CALL_START").text("toolCallId", id).text("toolCallName", name);
            case Event.ToolCallArgs(String id, String delta) ->
                type("TOOL_CALL_ARGS").text("toolCallId", id).text("delta", delta);
            case Event.ToolCallEnd(String id) -> type("TOOL_CALL_END").text("toolCallId", id);
            case Event.ToolCallResult result -> result(result);
            case Event.Status status ->
                custom("reins.status")
                        .text("status", status.status().wireName())
                        .text("detail", status.detail());
            case Event.Warning(String message) -> custom("reins.warning").text("message", message);
            case Event.ApprovalRequested(String id, String command) -> ruling("reins.approval_requested", id, command);
            case Event.ApprovalGranted(String id, String command) -> ruling("reins.approval_granted", id, command);
            case Event.CommandRefused refused ->
                ruling("reins.command_refused", refused.approvalId(), refused.command());
        };
    }

    private EventJson finished(Event.Names names, Run run) throws IOException {
        String result = run.result();
        return type("RUN_FINISHED")
                .names(names)
                .text("result", result != null && Json.bytes(result).length <= MAX_REPEATED_BYTES ? result : null);
    }

    private EventJson error(Run run) throws IOException {
        RunError error = run.error();
        return type("RUN_ERROR")
                .text("code", error == null ? run.status().wireName() : error.code())
                .text("message", error == null ? "The run was cancelled." : Text.cap(error.message(), MAX_ERROR_CHARS));
    }

    private EventJson result(Event.ToolCallResult result) throws IOException {
        Signal.ToolOutcome outcome = result.outcome();
        type("TOOL_CALL_RESULT")
                .text("toolCallId", result.toolCallId())
                .text("messageId", result.messageId())
                .text("role", "tool")
                .text("content", result.content())
                .object("metadata")
                .text("outcome", outcome == null ? "unfinished" : outcome.name().toLowerCase(Locale.ROOT));
        return result.more() ? value("more", true) : this;
    }

    private EventJson ruling(String name, @Nullable String approvalId, String command) throws IOException {
        return custom(name).text("approvalId", approvalId).text("command", command);
    }

    private EventJson message(String type, String id) throws IOException {
        type(type);
        json.writeFieldName(MESSAGE_ID);
        json.writeString(id);
        return this;
    }

    private EventJson custom(String name) throws IOException {
        return type("CUSTOM").text("name", name).object("value");
    }

    private EventJson names(Event.Names names) throws IOException {
        return text("threadId", names.threadId()).text("runId", names.runId());
    }

    private EventJson type(String type) throws IOException {
        json.writeFieldName(TYPE);
        json.writeString(type);
        json.writeFieldName(TIMESTAMP);
        json.writeNumber(at);
        return this;
    }

    private EventJson object(String field) throws IOException {
        json.writeObjectFieldStart(field);
        return this;
    }

    private EventJson value(String field, Object value) throws IOException {
        json.writeObjectField(field, value);
        return this;
    }

    /** Half a character, which an agent can spell as an escape and strict parsers refuse, becomes a question mark. */
    private EventJson text(String field, @Nullable String text) throws IOException {
        if (text != null) {
            byte[] bytes = text.getBytes(UTF_8);
            json.writeFieldName(field);
            json.writeUTF8String(bytes, 0, bytes.length);
        }
        return this;
    }
}
