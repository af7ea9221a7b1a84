package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.reins.schemas.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The model's whole mind: it obeys the prompt's {@code RUN:}, {@code FAIL:} and {@code SLOW:} lines. Stateless. */
final class Script {
    private static final List<String> SHELL_TOOLS = List.of(
            "exec_command", "shell_command", "run_terminal_command", "run_terminal_cmd", "Bash", "bash", "shell");
    private static final int MAX_PAUSE_MILLIS = 3_600_000;
    private static final int LONGEST_CODEX_WAIT_MILLIS = 30_000;

    private Script() {}

    static Reply next(Conversation conversation) throws HttpFailure {
        OptionalInt failure = number(conversation, "FAIL", 400, 599);
        if (failure.isPresent()) {
            throw HttpFailure.scripted(failure.getAsInt());
        }
        var pause = Duration.ofMillis(
                number(conversation, "SLOW", 0, MAX_PAUSE_MILLIS).orElse(0));
        List<String> commands = conversation.directives("RUN");
        List<String> outputs = conversation.outputs();
        if (commands.isEmpty()) {
            return new Reply.Say("Hello from the scripted model.", pause);
        }
        if (outputs.size() >= commands.size()) {
            return new Reply.Say("Done. Tool outputs:\n" + String.join("\n", outputs), pause);
        }
        return call(conversation, commands.get(outputs.size()))
                .orElse(new Reply.Say("No shell tool was offered.", pause));
    }

    private static Optional<Reply> call(Conversation conversation, String command) {
        return SHELL_TOOLS.stream()
                .flatMap(name -> conversation.tool(name).stream())
                .findFirst()
                .<Reply>map(shell -> new Reply.Call(shell, arguments(shell.schema(), command)))
                .or(() -> conversation
                        .tool("exec")
                        .filter(exec -> !exec.schema().isObject())
                        .map(exec -> new Reply.Call(exec, new TextNode(program(command)))));
    }

    /** For Codex's default model, whose one tool runs JavaScript that calls the others. */
    private static String program(String command) {
        return """
                // @exec: {"yield_time_ms": 3600000}
                const polls = [await tools.exec_command({cmd: %s})];
                while (polls.at(-1).session_id) {
                  polls.push(await tools.write_stdin({session_id: polls.at(-1).session_id}));
                }
                text("exit: " + polls.at(-1).exit_code + "\\n" + polls.map(poll => poll.output).join(""));
                """.formatted(Json.text(command));
    }

    private static ObjectNode arguments(JsonNode schema, String command) {
        JsonNode parameters = schema.path("properties");
        ObjectNode arguments = Json.object();
        for (JsonNode required : schema.path("required")) {
            if (hasType(parameters, required.asText(), "boolean")) {
                arguments.put(required.asText(), false);
            } else {
                arguments.put(required.asText(), "Scripted step");
            }
        }
        String name = parameters.has("cmd") ? "cmd" : "command";
        if (hasType(parameters, name, "array")) {
            arguments.putArray(name).add("sh").add("-c").add(command);
        } else {
            arguments.put(name, command);
        }
        return parameters.has("yield_time_ms") ? arguments.put("yield_time_ms", LONGEST_CODEX_WAIT_MILLIS) : arguments;
    }

    private static boolean hasType(JsonNode parameters, String name, String type) {
        return parameters.path(name).path("type").asText().equals(type);
    }

    private static OptionalInt number(Conversation conversation, String directive, int min, int max)
            throws HttpFailure {
        List<String> values = conversation.directives(directive);
        if (values.isEmpty()) {
            return OptionalInt.empty();
        }
        int value = values.getFirst().matches("\\d{1,9}") ? Integer.parseInt(values.getFirst()) : -1;
        if (value < min || value > max) {
            throw new HttpFailure(400, "%s: takes a whole number from %d to %d.".formatted(directive, min, max));
        }
        return OptionalInt.of(value);
    }
}
