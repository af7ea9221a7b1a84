package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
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

    List<String> outputs() {
        return outputs;
    }

    /** What follows {@code NAME: } on each line of the prompt that starts so. */
    List<String> directives(String name) {
        String start = name + ": ";
        return prompt.lines()
                .map(String::strip)
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()).strip())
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
