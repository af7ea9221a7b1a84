package dev.reins.launcher.scripted;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.reins.schemas.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The model's whole mind: it obeys the prompt's {@code RUN:}, {@code CALL:}, {@code ANSWER:}, {@code FAIL:} and {@code SLOW:} lines. */
final class Script {
    private static final List<String> SHELL_TOOLS = List.of(
            "exec_command", "shell_command", "run_terminal_command", "run_terminal_cmd", "Bash", "bash", "shell");
    private static final int MAX_PAUSE_MILLIS = 3_600_000;
    private static final int LONGEST_CODEX_WAIT_MILLIS = 30_000;

    private static final int MAX_FAILURES = 1000;

    private final Outages outages = new Outages();

    Reply next(Conversation conversation) throws HttpFailure {
        for (Conversation.Directive failure : conversation.directives("FAIL")) {
            String[] parts = failure.value().split(" +x", 2);
            int status = number("FAIL", parts[0], 400, 599);
            if (parts.length == 1
                    || outages.strikes(
                            conversation.fingerprint(), number("FAIL: STATUS x", parts[1], 1, MAX_FAILURES))) {
                throw HttpFailure.scripted(status);
            }
        }
        List<Conversation.Directive> slow = conversation.directives("SLOW");
        var pause = Duration.ofMillis(
                slow.isEmpty() ? 0 : number("SLOW", slow.getFirst().value(), 0, MAX_PAUSE_MILLIS));
        List<Conversation.Directive> steps = conversation.directives("RUN", "CALL");
        List<String> outputs = conversation.outputs();
        List<Conversation.Directive> answers = conversation.directives("ANSWER");
        if (outputs.size() >= steps.size() && !answers.isEmpty()) {
            return answer(conversation, answers, pause);
        }
        if (steps.isEmpty()) {
            return new Reply.Say("Hello from the scripted model.", pause);
        }
        if (outputs.size() >= steps.size()) {
            return new Reply.Say("Done. Tool outputs:\n" + String.join("\n", outputs), pause);
        }
        Conversation.Directive step = steps.get(outputs.size());
        return step.name().equals("RUN")
                ? run(conversation, step.value()).orElse(new Reply.Say("No shell tool was offered.", pause))
                : call(conversation, step.value()).orElse(new Reply.Say("No such tool was offered.", pause));
    }

    /** Claude Code takes its structured output through a tool, and the others as the last message. */
    private static Reply answer(Conversation conversation, List<Conversation.Directive> lines, Duration pause) {
        String text = lines.stream().map(Conversation.Directive::value).collect(Collectors.joining("\n"));
        return conversation
                .tool("StructuredOutput")
                .flatMap(tool -> object(text).<Reply>map(input -> new Reply.Call(tool, input)))
                .orElse(new Reply.Say(text, pause));
    }

    private static Optional<Reply> call(Conversation conversation, String directive) throws HttpFailure {
        String[] parts = directive.split("\\s+", 2);
        String name = parts[0];
        JsonNode arguments = object(parts.length == 1 ? "{}" : parts[1])
                .orElseThrow(() -> new HttpFailure(
                        400, "CALL takes a part of a tool's name, then its arguments as a JSON object."));
        return conversation
                .toolLike(name)
                .<Reply>map(tool -> new Reply.Call(tool, arguments))
                // Grok offers all MCP tools through one.
                .or(() -> conversation
                        .tool("use_tool")
                        .map(tool -> new Reply.Call(
                                tool, Json.object().put("tool_name", name).set("tool_input", arguments))))
                .or(() -> evaluate(conversation, """
                        const tool = ALL_TOOLS.find(tool => tool.name.includes(%s));
                        text(tool ? await tools[tool.name](%s) : "No such tool was offered.");
                        """.formatted(Json.text(name), Json.text(arguments))));
    }

    private static Optional<JsonNode> object(String json) {
        try {
            return Optional.of(Json.MAPPER
                            .reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                            .readTree(json))
                    .filter(JsonNode::isObject);
        } catch (JsonProcessingException notJson) {
            return Optional.empty();
        }
    }

    private static Optional<Reply> run(Conversation conversation, String command) {
        return SHELL_TOOLS.stream()
                .flatMap(name -> conversation.tool(name).stream())
                .findFirst()
                .<Reply>map(shell -> new Reply.Call(shell, arguments(shell.schema(), command)))
                .or(() -> evaluate(conversation, program(command)));
    }

    /** For Codex's default model, whose one tool runs JavaScript that calls the others. */
    private static Optional<Reply> evaluate(Conversation conversation, String program) {
        return conversation
                .tool("exec")
                .filter(exec -> !exec.schema().isObject())
                .map(exec -> new Reply.Call(exec, new TextNode("// @exec: {\"yield_time_ms\": 3600000}\n" + program)));
    }

    private static String program(String command) {
        return """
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

    private static int number(String directive, String text, int min, int max) throws HttpFailure {
        int value = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
        if (value < min || value > max) {
            throw new HttpFailure(400, "%s takes a whole number from %d to %d.".formatted(directive, min, max));
        }
        return value;
    }
}
