package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Sets one value in YAML or JSON, and keeps every other byte. Neither keys nor the value may need escaping. */
final class ConfigEdit {
    private static final String BOM = "\uFEFF";

    private final String text;
    private final boolean json;
    private final String value;
    private final String lineEnd;

    private ConfigEdit(String text, boolean json, String value) {
        this.text = text;
        this.json = json;
        this.value = value;
        lineEnd = text.contains("\r\n") ? "\r\n" : "\n";
    }

    static byte[] set(byte[] content, boolean json, List<String> field, String value) throws IOException {
        Charset charset = Stream.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)
                .filter(it -> new String(content, it).startsWith(BOM))
                .findFirst()
                .orElse(UTF_8);
        String whole = new String(content, charset);
        String mark = whole.startsWith(BOM) ? BOM : "";
        var edit = new ConfigEdit(whole.substring(mark.length()), json, value);
        try {
            String edited = edit.in(new Yaml().compose(new StringReader(edit.asYaml(edit.text))), field);
            if (edit.meaning(edited).equals(with(edit.meaning(edit.text), field, value))) {
                return (mark + edited).getBytes(charset);
            }
        } catch (YAMLException | JacksonException _) {
            // As below.
        }
        throw new IOException(
                "The configuration is laid out in a way that this cannot edit, and is unchanged. Set %s to %s by hand."
                        .formatted(String.join(".", field), value));
    }

    /** @param field what is left of it at this node */
    private String in(@Nullable Node node, List<String> field) {
        if (node instanceof MappingNode mapping && !field.isEmpty()) {
            for (NodeTuple entry : mapping.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode key
                        && key.getValue().equals(field.getFirst())) {
                    return in(entry.getValueNode(), field.subList(1, field.size()));
                }
            }
            return mapping.getFlowStyle() == DumperOptions.FlowStyle.FLOW
                    ? addToFlow(mapping, field)
                    : addToBlock(mapping, field);
        } else if (node == null) {
            return append(json ? flow(field) + lineEnd : block(field, 0));
        }
        int start = at(node.getStartMark());
        int end = at(node.getEndMark());
        if (start == end) {
            return splice(start, end, (text.startsWith(":", start - 1) ? " " : "") + flow(field));
        }
        boolean keepsStyle = field.isEmpty() && !json && text.charAt(start) != '"';
        return splice(start, end, !keepsStyle ? flow(field) : text.charAt(start) == '\'' ? "'" + value + "'" : value);
    }

    private String addToFlow(MappingNode mapping, List<String> field) {
        int start = text.indexOf('{', at(mapping.getStartMark())) + 1;
        return splice(start, start, " " + entry(field) + (mapping.getValue().isEmpty() ? " " : ","));
    }

    /** At the file's end, or else above the first entry and the comments that precede it. */
    private String addToBlock(MappingNode mapping, List<String> field) {
        Mark first = mapping.getValue().getFirst().getKeyNode().getStartMark();
        if (first.getColumn() == 0) {
            return append(block(field, 0));
        }
        int start = at(first) - first.getColumn();
        while (start > 0 && text.substring(lineBefore(start), start).strip().startsWith("#")) {
            start = lineBefore(start);
        }
        return splice(start, start, block(field, first.getColumn()));
    }

    private int lineBefore(int lineStart) {
        return text.lastIndexOf('\n', lineStart - 2) + 1;
    }

    private String block(List<String> field, int indent) {
        String start = " ".repeat(indent) + field.getFirst() + ":";
        return field.size() == 1
                ? start + " " + flow(List.of()) + lineEnd
                : start + lineEnd + block(field.subList(1, field.size()), indent + 2);
    }

    private String flow(List<String> field) {
        return field.isEmpty() ? '"' + value + '"' : "{ " + entry(field) + " }";
    }

    private String entry(List<String> field) {
        return (json ? '"' + field.getFirst() + '"' : field.getFirst()) + ": " + flow(field.subList(1, field.size()));
    }

    private String append(String lines) {
        return text + (text.isEmpty() || text.endsWith("\n") ? "" : lineEnd) + lines;
    }

    private String splice(int start, int end, String replacement) {
        return text.substring(0, start) + replacement + text.substring(end);
    }

    /** Marks count code points. */
    private int at(Mark mark) {
        return text.offsetByCodePoints(0, mark.getIndex());
    }

    /** JSON is YAML, but for its tabs. */
    private String asYaml(String source) {
        return json ? source.replace('\t', ' ') : source;
    }

    private JsonNode meaning(String source) throws JacksonException {
        return new YAMLMapper().readTree(asYaml(source));
    }

    private static JsonNode with(JsonNode node, List<String> field, String value) {
        if (field.isEmpty()) {
            return TextNode.valueOf(value);
        }
        ObjectNode copy = node instanceof ObjectNode object ? object.deepCopy() : Json.object();
        return copy.set(field.getFirst(), with(node.path(field.getFirst()), field.subList(1, field.size()), value));
    }
}
