package dev.reins.harnesses.answer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The schemas that an agent's own structured output is sure to take. A vendor refuses the whole model call for one that
 * it dislikes, so these are narrower than what it documents; any other schema is only asked for in the prompt.
 */
public enum Subset {
    /** For {@code strict: true} in OpenAI's formats: every object is closed, and all its properties are required. */
    STRICT("type description title enum properties required additionalProperties items"),

    /** For a tool's input. */
    TOOL("type description title enum const properties required additionalProperties items"
            + " minimum maximum minLength maxLength minItems maxItems");

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,64}");
    private static final Pattern PLAIN_TEXT = Pattern.compile("[^\"\\\\\\p{Cntrl}]*");
    private static final int MAX_STRICT_DEPTH = 5;
    private static final int MAX_STRICT_CHARS = 7500;
    private static final int MAX_STRICT_SCHEMAS = 100;
    private static final int MAX_STRICT_CHOICES = 500;

    private final String keywords;

    Subset(String keywords) {
        this.keywords = keywords;
    }

    /** The request's schema as JSON, if it has one that is in this subset. */
    public Optional<String> schemaOf(RunRequest request) {
        return AnswerSchema.of(request).filter(this::holds).map(AnswerSchema::text);
    }

    private boolean holds(AnswerSchema schema) {
        JsonNode top = schema.json();
        return top.path("type").asText().equals("object")
                && !top.has("enum")
                && holds(top, 1)
                && (this == TOOL || isSmall(schema));
    }

    private static boolean isSmall(AnswerSchema schema) {
        return schema.text().length() <= MAX_STRICT_CHARS
                && schema.json().findValues("type").size() <= MAX_STRICT_SCHEMAS
                && schema.json().findValues("enum").stream()
                                .mapToInt(JsonNode::size)
                                .sum()
                        <= MAX_STRICT_CHOICES;
    }

    private boolean holds(JsonNode schema, int depth) {
        JsonNode others = schema.path("additionalProperties");
        return schema.isObject()
                && List.of(keywords.split(" ")).containsAll(names(schema))
                && (others.isMissingNode() || others.isBoolean())
                && names(schema.path("properties")).stream().allMatch(NAME.asMatchPredicate())
                && (this == TOOL || (depth <= MAX_STRICT_DEPTH && isStrict(schema)))
                && Stream.concat(schema.path("properties").valueStream(), Stream.ofNullable(schema.get("items")))
                        .allMatch(part -> holds(part, depth + 1));
    }

    private static boolean isStrict(JsonNode schema) {
        JsonNode type = schema.path("type");
        List<String> types = type.isTextual() ? List.of(type.asText()) : texts(type);
        Set<String> properties = names(schema.path("properties"));
        boolean closed = !properties.isEmpty()
                && !schema.path("additionalProperties").asBoolean(true)
                && properties.equals(Set.copyOf(texts(schema.path("required"))));
        return !types.isEmpty()
                && (!types.contains("object") || closed)
                && types.contains("array") == schema.has("items")
                && schema.path("enum")
                        .valueStream()
                        .allMatch(choice -> choice.isValueNode()
                                && PLAIN_TEXT.matcher(choice.asText()).matches());
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }

    private static Set<String> names(JsonNode object) {
        return object.propertyStream().map(Map.Entry::getKey).collect(Collectors.toSet());
    }
}
