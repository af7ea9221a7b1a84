package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.cfg.MapperBuilder;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.LogicalType;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what people write. Whatever is wrong becomes a {@link Refusal} that names the field or the line. */
public final class StrictReader {
    public static final StrictReader JSON = new StrictReader(
            "JSON",
            JsonMapper.builder(Json.MAPPER.getFactory().copy())
                    .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
                    .withCoercionConfig(
                            LogicalType.Textual,
                            text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                                    .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                                    .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail)));

    private final String format;
    private final ObjectMapper mapper;

    public <M extends ObjectMapper, B extends MapperBuilder<M, B>> StrictReader(String format, B builder) {
        this.format = format;
        this.mapper = Json.withOurRecords(builder)
                .addModule(new SimpleModule().addDeserializer(String.class, new WholeCharacters()))
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
    }

    public <T> T read(byte[] document, Class<T> type) {
        return explained(() -> mapper.readValue(document, type));
    }

    public <T> T read(String document, Class<T> type) {
        return explained(() -> mapper.readValue(document, type));
    }

    public <T> T read(JsonNode document, Class<T> type) {
        return explained(() -> mapper.treeToValue(document, type));
    }

    private interface Reading<T> {
        @Nullable
        T get() throws IOException;
    }

    private <T> T explained(Reading<T> reading) {
        try {
            T value = reading.get();
            if (value == null) {
                throw notOneObject();
            }
            return value;
        } catch (JsonMappingException e) {
            throw explain(e);
        } catch (IOException e) {
            throw malformed(e);
        } catch (NumberFormatException e) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST, "The %s has a number whose exponent is too large.".formatted(format));
        }
    }

    private Refusal explain(JsonMappingException e) {
        String field = pathOf(e);
        return switch (e) {
            case UnrecognizedPropertyException unknown ->
                Field.invalid(field, "is not a known field. " + alternatives(unknown));
            case InvalidFormatException wrong
            when wrong.getTargetType() == WholeCharacters.class ->
                Field.invalid(field, "holds half of a surrogate pair, which is no character. Remove that escape");
            case InvalidNullException _ -> Field.invalid(field, "must have a value");
            case MismatchedInputException _ when field.isEmpty() -> notOneObject();
            case MismatchedInputException wrong -> Field.invalid(field, "must be " + describe(wrong.getTargetType()));
            default ->
                e.getCause() instanceof InputCoercionException
                        ? Field.invalid(field, "is too large a number")
                        : malformed(e.getCause() instanceof IOException cause ? cause : e);
        };
    }

    private Refusal notOneObject() {
        return new Refusal(ErrorCode.INVALID_REQUEST, "Expected exactly one %s object.".formatted(format));
    }

    private Refusal malformed(IOException e) {
        if (e instanceof StreamConstraintsException) {
            return new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The %s is nested too deeply, or has a name or number that is too long.".formatted(format));
        }
        // The YAML scanner's own exception is the cause, and names its place. Jackson's is that of the token before.
        JsonLocation at = e instanceof JsonProcessingException json && !(json.getCause() instanceof RuntimeException)
                ? json.getLocation()
                : null;
        String where = at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
        String why = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
        return new Refusal(
                ErrorCode.INVALID_REQUEST,
                "Not valid %s%s: %s".formatted(format, where, Text.cap(String.valueOf(why), 400)));
    }

    private static String pathOf(JsonMappingException e) {
        var path = new StringBuilder();
        for (JsonMappingException.Reference step : e.getPath()) {
            if (step.getFieldName() == null) {
                path.append('[').append(step.getIndex()).append(']');
            } else {
                path.append(path.isEmpty() ? "" : ".").append(step.getFieldName());
            }
        }
        return path.toString();
    }

    private static String alternatives(UnrecognizedPropertyException e) {
        List<String> known =
                e.getKnownPropertyIds().stream().map(Object::toString).sorted().toList();
        return Spelling.closest(e.getPropertyName(), known)
                .map("Perhaps you meant `%s`"::formatted)
                .orElse("The fields here are " + String.join(", ", known));
    }

    private static String describe(@Nullable Class<?> type) {
        if (type == null) {
            return "of another type";
        } else if (type.isEnum()) {
            return "one of "
                    + Arrays.stream(type.getEnumConstants())
                            .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                            .collect(Collectors.joining(", "));
        } else if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        }
        return switch (type.getSimpleName()) {
            case "String" -> "text";
            case "boolean", "Boolean" -> "true or false";
            case "int", "Integer", "long", "Long" -> "a whole number";
            case "double", "Double" -> "a number";
            default -> "an object";
        };
    }

    /** An escape can spell half a character, which UTF-8 cannot store. */
    private static final class WholeCharacters extends StringDeserializer {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable String deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            String text = super.deserialize(parser, context);
            if (text != null && !UTF_8.newEncoder().canEncode(text)) {
                throw InvalidFormatException.from(parser, "Half a character", text, WholeCharacters.class);
            }
            return text;
        }
    }
}
