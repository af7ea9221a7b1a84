package dev.reins.schemas;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A value of the commands topic.
 *
 * @param id the sender's own mark, repeated in a rejection
 */
public record Command(
        Op op,
        @Nullable String id,
        @Nullable String tenant,
        @Nullable String runId,
        @Nullable RunRequest request,
        @Nullable String approvalId,
        @Nullable Boolean allow) {

    private static final AvroDocument AVRO = new AvroDocument("Command", "earlier/Command-1");
    private static final int MAX_ID_CHARS = 256;

    public enum Op {
        SUBMIT,
        CANCEL,
        APPROVE,
        ERASE;

        @JsonValue
        public String wireName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Command submit(String id, String tenant, RunRequest request) {
        return new Command(Op.SUBMIT, id, tenant, null, request, null, null);
    }

    public static Command about(Op op, String id, RunKey run) {
        return new Command(op, id, run.tenant(), run.runId(), null, null, null);
    }

    public static Command approve(String id, RunKey run, String approvalId, boolean allow) {
        return new Command(Op.APPROVE, id, run.tenant(), run.runId(), null, approvalId, allow);
    }

    /** The run that a checked command is about. */
    public RunKey run() {
        return new RunKey(
                requireNonNullElse(tenant, RunKey.DEFAULT_TENANT),
                requireNonNull(op == Op.SUBMIT ? requireNonNull(request).runId() : runId));
    }

    public byte[] toAvro() {
        return AVRO.encode(Json.MAPPER.valueToTree(this));
    }

    /** Reads Avro or JSON, as yet unchecked. */
    public static JsonNode document(byte[] value) {
        return AvroDocument.startsWith(value, AvroDocument.MARKER)
                ? AVRO.decode(value)
                : StrictReader.JSON.read(value, JsonNode.class);
    }

    /** The command in a {@link #document}, or a {@link Refusal} that names the field at fault. */
    public static Command checked(JsonNode document) {
        Command command = StrictReader.JSON.read(document, Command.class);
        Field.present("op", command.op);
        if (command.id != null && command.id.length() > MAX_ID_CHARS) {
            throw Field.invalid("id", "must be at most %d characters".formatted(MAX_ID_CHARS));
        }
        if (command.tenant != null) {
            Field.identifier("tenant", command.tenant);
        }
        if (command.op == Op.SUBMIT) {
            RunRequest request = Field.present("request", command.request);
            Field.present("request.runId", request.runId());
            if (command.runId != null && !command.runId.equals(request.runId())) {
                throw Field.invalid("runId", "differs from request.runId; leave it out");
            }
            RequestValidator.check(request);
        } else {
            Field.identifier("runId", Field.present("runId", command.runId));
        }
        if (command.op == Op.APPROVE) {
            Field.identifier("approvalId", Field.present("approvalId", command.approvalId));
            Field.present("allow", command.allow);
        }
        return command;
    }
}
