package dev.reins.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a file's fields stand. Jackson cannot say, as it binds a record only once it has passed the record's end. */
final class FieldLines {
    private static final Pattern NAMED_FIELD = Pattern.compile("`([^`]+)`");
    private static final Pattern LEADING_ZERO = Pattern.compile("[-+]?0[0-9_]+");
    private static final int MAX_DEPTH = 8;
    private static final int MAX_PATH_CHARS = 200;

    private final Map<String, Integer> lines = new HashMap<>();
    private final Map<JsonPointer, String> withLeadingZero = new LinkedHashMap<>();

    /** Also refuses YAML's aliases, each of which Jackson would read as its anchor's name. */
    void scan(JsonFactory format, String text) throws IOException {
        try (JsonParser parser = format.createParser(text)) {
            while (parser.nextToken() != null) {
                int line = parser.currentTokenLocation().getLineNr();
                if (parser instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
                    throw new Refusal(
                            ErrorCode.INVALID_REQUEST,
                            "Line %d has a YAML alias, which is not supported. Write the value out, or quote text that starts with *."
                                    .formatted(line));
                } else if (parser.getParsingContext().getNestingDepth() <= MAX_DEPTH) {
                    JsonStreamContext at = parser.getParsingContext();
                    lines.putIfAbsent(pathOf(at), line);
                    if (parser.currentToken().isNumeric()
                            && LEADING_ZERO.matcher(parser.getText()).matches()) {
                        withLeadingZero.put(at.pathAsPointer(), pathOf(at));
                    }
                }
            }
        } catch (JsonProcessingException _) {
            // Reading it reports the fault, with its place.
        }
    }

    /** YAML reads 0600 as 384. Where the field is text, it has been kept as typed. */
    void refuseOctal(Object bound) {
        if (!withLeadingZero.isEmpty()) {
            JsonNode tree = Json.MAPPER.valueToTree(bound);
            withLeadingZero.forEach((pointer, field) -> {
                if (tree.at(pointer).isNumber()) {
                    throw Field.invalid(field, "starts with a 0, which in YAML means octal. Leave the 0 out");
                }
            });
        }
    }

    /** The line of the field that a refusal starts with. */
    Optional<Integer> lineOf(String message) {
        Matcher field = NAMED_FIELD.matcher(message);
        return field.lookingAt() ? Optional.ofNullable(lines.get(field.group(1))) : Optional.empty();
    }

    private static String pathOf(JsonStreamContext at) {
        if (at.inRoot()) {
            return "";
        }
        String parent = pathOf(at.getParent());
        if (at.inArray()) {
            return at.hasCurrentIndex() ? parent + "[" + at.getCurrentIndex() + "]" : parent;
        }
        return at.hasCurrentName()
                ? parent + (parent.isEmpty() ? "" : ".") + Text.cap(at.getCurrentName(), MAX_PATH_CHARS)
                : parent;
    }
}
