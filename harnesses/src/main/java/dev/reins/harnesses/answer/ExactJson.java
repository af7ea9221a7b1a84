package dev.reins.harnesses.answer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.reins.schemas.Json;
import java.util.Optional;

/** JSON that can be checked, stored and shown with no change to its meaning. */
final class ExactJson {
    /** Leaves room for the records and events in which it is later wrapped. */
    private static final int MAX_DEPTH = 64;

    /** Comparing or dividing a number costs as much as its exponent. */
    private static final int MAX_SCALE = 1000;

    private static final ObjectReader READER = Json.MAPPER
            .reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    private ExactJson() {}

    /** Empty unless the text is one JSON value, with no name twice in an object. */
    static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(READER.readTree(text)).filter(value -> !value.isMissingNode());
        } catch (JsonProcessingException | NumberFormatException notJson) {
            return Optional.empty();
        }
    }

    /** What keeps the value from being handled exactly, in words that follow its name. */
    static Optional<String> flaw(JsonNode value) {
        return flaw(value, 0)
                .or(() -> UTF_8.newEncoder().canEncode(value.toString())
                        ? Optional.empty()
                        : Optional.of("holds half of a surrogate pair, which is no character"));
    }

    private static Optional<String> flaw(JsonNode value, int depth) {
        if (depth > MAX_DEPTH) {
            return Optional.of("is nested more than %d deep".formatted(MAX_DEPTH));
        } else if (value.isBigDecimal() && Math.abs((long) value.decimalValue().scale()) > MAX_SCALE) {
            return Optional.of("holds a number whose exponent is beyond %d".formatted(MAX_SCALE));
        }
        return value.valueStream()
                .flatMap(part -> flaw(part, depth + 1).stream())
                .findFirst();
    }
}
