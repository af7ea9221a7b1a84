package dev.reins.harnesses.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Json;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One report of a tool call. All but the id is optional: a later report holds only what has changed. */
record ToolCall(JsonNode report) {
    private static final String OUTPUT_DELTA = "/_meta/terminal_output_delta/data";

    List<Signal> signals(boolean isFirst) {
        String status = text("status");
        if (status.equals("completed") || status.equals("failed")) {
            return List.of(
                    started(),
                    new Signal.ToolEnded(
                            text("toolCallId"),
                            output(),
                            status.equals("completed") ? Signal.ToolOutcome.SUCCEEDED : Signal.ToolOutcome.FAILED));
        }
        // Readers keep the first start that they see, so it waits for arguments that the model is still writing.
        boolean unfinished = input().isObject() && (input().isEmpty() || executesUnseen());
        boolean starts = status.equals("in_progress") || (!unfinished && (isFirst || report.hasNonNull("rawInput")));
        return Stream.concat(starts ? Stream.<Signal>of(started()) : Stream.empty(), printed())
                .toList();
    }

    private Stream<Signal> printed() {
        JsonNode delta = report.at(OUTPUT_DELTA);
        String soFar = text("status").equals("in_progress")
                ? report.at("/content/0/content/text").asText("")
                : "";
        String output = delta.asText(soFar);
        return output.isEmpty()
                ? Stream.empty()
                : Stream.of(new Signal.Printed(text("toolCallId"), output, delta.isTextual()));
    }

    Signal.Asked asked(JsonNode line) {
        String id = text("toolCallId");
        if (!command().isEmpty() || executesUnseen()) {
            return new Signal.Asked(line, id, command(), true);
        }
        return new Signal.Asked(line, id, text("kind").isEmpty() ? "" : name(), false);
    }

    private Signal.ToolStarted started() {
        String id = text("toolCallId");
        if (!command().isEmpty()) {
            return new Signal.ToolStarted(id, "shell", Json.object().put("command", command()));
        } else if (executesUnseen()) {
            return new Signal.ToolStarted(
                    id, "shell", Json.object().put("command", "").put("title", text("title")));
        }
        JsonNode arguments = isMcp() ? input().path("arguments") : input();
        return new Signal.ToolStarted(id, name(), arguments.isObject() ? arguments : Json.object());
    }

    /** Empty unless this may be a shell command. An editor's {@code command}, such as "view", is none. */
    private String command() {
        if (!List.of("execute", "other", "").contains(text("kind"))) {
            return "";
        }
        JsonNode command = input().has("command") ? input().path("command") : input().path("cmd");
        return command.isArray()
                ? command.valueStream().map(word -> quote(word.asText())).collect(Collectors.joining(" "))
                : command.asText("");
    }

    private static String quote(String word) {
        return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private boolean executesUnseen() {
        return text("kind").equals("execute") && command().isEmpty() && !isMcp();
    }

    /** As Codex's adapter reports it, with the kind {@code execute}. */
    private boolean isMcp() {
        return input().path("server").isTextual() && input().path("tool").isTextual();
    }

    private String name() {
        if (isMcp()) {
            return "mcp__%s__%s"
                    .formatted(
                            input().path("server").asText(),
                            input().path("tool").asText());
        }
        return Stream.of("name", "title", "kind")
                .map(this::text)
                .filter(Predicate.not(String::isBlank))
                .findFirst()
                .orElse("tool");
    }

    private String output() {
        String content = report.path("content")
                .valueStream()
                .map(part -> part.path("type").asText().equals("diff")
                        ? "edit " + part.path("path").asText()
                        : part.at("/content/text").asText(""))
                .filter(Predicate.not(String::isEmpty))
                .collect(Collectors.joining("\n"));
        if (!content.isEmpty()) {
            return content;
        }
        JsonNode raw = report.path("rawOutput");
        return report.at(OUTPUT_DELTA)
                .asText(raw.isContainerNode() && !report.has("content") ? raw.toString() : raw.asText(""));
    }

    private JsonNode input() {
        return report.path("rawInput");
    }

    private String text(String field) {
        return report.path(field).asText("");
    }
}
