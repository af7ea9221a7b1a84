package dev.reins.launcher.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Sha256;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the script needs from a request, in any wire format: the latest prompt, and what tools have said since. */
final class Conversation {
    private static final Pattern OPENING_TAG = Pattern.compile("(?m)^<([a-z][\\w-]*+)[^>\\n]*+>");
    private static final String QUERY_START = "<user_query>";

    /**
     * A tool that the agent offers.
     *
     * @param schema its parameters; missing for a tool that takes free text
     */
    record Tool(String name, JsonNode schema, @Nullable String namespace) {}

    private final List<Tool> tools = new ArrayList<>();
    private final List<String> outputs = new ArrayList<>();
    private String prompt = "";

    void offer(Tool tool) {
        tools.add(tool);
    }

    void userSaid(JsonNode content) {
        String words = withoutHarnessContext(textOf(content)).strip();
        if (!words.isEmpty()) {
            prompt = words;
            outputs.clear();
        }
    }

    void toolSaid(JsonNode content) {
        outputs.add(textOf(content));
    }

    Optional<Tool> tool(String name) {
        return tools.stream().filter(tool -> tool.name().equals(name)).findFirst();
    }

    /** The first tool with this in its name, taken together with its namespace. */
    Optional<Tool> toolLike(String part) {
        return tools.stream()
                .filter(tool ->
                        ((tool.namespace() == null ? "" : tool.namespace() + "__") + tool.name()).contains(part))
                .findFirst();
    }

    /** The same for a request and its retries. */
    String fingerprint() {
        return Sha256.hex(
                "%d %d %s".formatted(tools.size(), outputs.size(), prompt).getBytes(UTF_8));
    }

    List<String> outputs() {
        return outputs;
    }

    /** A line of the prompt such as {@code RUN: ls}. */
    record Directive(String name, String value) {}

    /** The prompt's directives that have one of these names, in order. */
    List<Directive> directives(String... names) {
        return prompt.lines()
                .map(line -> line.strip().split(": ", 2))
                .filter(parts -> parts.length == 2 && List.of(names).contains(parts[0]))
                .map(parts -> new Directive(parts[0], parts[1].strip()))
                .toList();
    }

    private static String textOf(JsonNode content) {
        return content.isArray()
                ? content.valueStream()
                        .map(part -> part.path("text").asText(""))
                        .collect(Collectors.joining("\n"))
                : content.asText("");
    }

    /** Agents speak as the user too, inside tags; some put the real prompt in a tag of its own. */
    private static String withoutHarnessContext(String text) {
        int queryStart = text.indexOf(QUERY_START);
        int queryEnd = text.lastIndexOf("</user_query>");
        if (queryStart >= 0 && queryEnd > queryStart) {
            return text.substring(queryStart + QUERY_START.length(), queryEnd);
        }
        var words = new StringBuilder();
        var neverClosed = new HashSet<String>();
        int kept = 0;
        Matcher tag = OPENING_TAG.matcher(text);
        while (tag.find()) {
            String closing = "</" + tag.group(1) + ">";
            if (tag.start() >= kept && !neverClosed.contains(closing)) {
                int end = text.indexOf(closing, tag.end());
                if (end < 0) {
                    neverClosed.add(closing);
                } else {
                    words.append(text, kept, tag.start());
                    kept = end + closing.length();
                }
            }
        }
        return words.append(text, kept, text.length()).toString();
    }
}
