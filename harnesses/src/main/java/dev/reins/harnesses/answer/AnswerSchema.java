package dev.reins.harnesses.answer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.path.PathType;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A request's {@code expect.schema}. It fetches nothing, and the work of a check is bounded. */
public record AnswerSchema(JsonNode json) {
    private static final String FIELD = "expect.schema";

    /** Some agents take it as one argument. */
    private static final int MAX_BYTES = 64 * 1024;

    private static final int MAX_MISMATCHES = 5;
    private static final int MAX_MISMATCH_CHARS = 500;

    /** The drafts' own schemas, which are in the library's jar. */
    private static final Pattern DRAFTS =
            Pattern.compile("https?://json-schema\\.org/(draft-0[467]|draft/20(19-09|20-12))/(schema|meta/[a-z-]+)#?");

    public static Optional<AnswerSchema> of(RunRequest request) {
        return Optional.ofNullable(request.expect().schema())
                .map(schema -> new AnswerSchema(Json.MAPPER.valueToTree(schema)));
    }

    public String text() {
        return Json.text(json);
    }

    /** Throws a {@link Refusal} that names the place at which this is not a usable schema. */
    public void check() {
        ExactJson.flaw(json).ifPresent(flaw -> {
            throw Field.invalid(FIELD, flaw);
        });
        if (Json.bytes(json).length > MAX_BYTES) {
            throw Field.invalid(FIELD, "must be at most 64 KiB as JSON");
        }
        try {
            var draft = SchemaLocation.of(draft().getDialectId());
            List<String> faults = validate(registry -> registry.getSchema(draft), json);
            if (!faults.isEmpty()) {
                throw Field.invalid(FIELD, "is not a valid JSON Schema: " + faults.getFirst());
            }
            // Finds the references that lead nowhere, or straight back. No pattern is matched against a null.
            var _ = validate(this::compile, NullNode.getInstance());
        } catch (Effort.Exhausted | StackOverflowError e) {
            throw Field.invalid(FIELD, "takes too long to check. Look for a $ref that leads back to itself");
        } catch (Refusal refusal) {
            throw refusal;
        } catch (RuntimeException e) {
            // The library has many ways to object to a schema, and none of them may stop the scheduler.
            throw Field.invalid(
                    FIELD,
                    "cannot be used: %s. Each $ref must name a place within the schema, since nothing is fetched"
                            .formatted(Text.cap(String.valueOf(e.getMessage()), MAX_MISMATCH_CHARS)));
        }
    }

    /** Throws a {@link Refusal} that names the paths at which the answer does not fit. */
    public void require(JsonNode answer) {
        List<String> mismatches;
        try {
            mismatches = validate(this::compile, answer);
        } catch (Effort.Exhausted | StackOverflowError e) {
            throw tooCostly();
        } catch (SchemaException e) {
            throw new Refusal(ErrorCode.EXPECTATION_FAILED, "expect.schema could not be applied: " + e.getMessage());
        }
        if (!mismatches.isEmpty()) {
            throw new Refusal(
                    ErrorCode.EXPECTATION_FAILED,
                    "The answer does not meet expect.schema:\n" + String.join("\n", mismatches));
        }
    }

    public static Refusal tooCostly() {
        return new Refusal(
                ErrorCode.EXPECTATION_FAILED,
                "Checking the answer against expect.schema took too much work. Simplify its patterns and its recursion.");
    }

    private SpecificationVersion draft() {
        return !json.has("$schema")
                ? SpecificationVersion.DRAFT_2020_12
                : Stream.of(SpecificationVersion.values())
                        .filter(draft -> bare(draft.getDialectId())
                                .equals(bare(json.path("$schema").asText())))
                        .findFirst()
                        .orElseThrow(() -> Field.invalid(
                                FIELD + ".$schema", "must name draft 4, 6, 7, 2019-09 or 2020-12. Or leave it out"));
    }

    private static String bare(String address) {
        return address.replaceAll("^https?://|#$", "");
    }

    private Schema compile(SchemaRegistry registry) {
        Schema schema = registry.getSchema(json);
        schema.initializeValidators();
        return schema;
    }

    private static List<String> validate(Function<SchemaRegistry, Schema> source, JsonNode value) {
        var effort = new Effort();
        SchemaRegistryConfig config = SchemaRegistryConfig.builder()
                .regularExpressionFactory(effort::regex)
                .formatAssertionsEnabled(true)
                .pathType(PathType.JSON_PATH)
                .locale(Locale.ROOT)
                .preloadSchema(false)
                .build();
        Schema schema = source.apply(SchemaRegistry.withDefaultDialect(
                SpecificationVersion.DRAFT_2020_12,
                registry -> registry.schemaRegistryConfig(config)
                        .schemaLoader(loader -> loader.fetchRemoteResources(false)
                                .allow(address ->
                                        DRAFTS.matcher(address.toString()).matches()))));
        var context = effort.context(schema.createExecutionContext());
        schema.validate(context, value);
        return context.getErrors().stream()
                .map(error -> Text.cap(error.getInstanceLocation() + ": " + error.getMessage(), MAX_MISMATCH_CHARS))
                .distinct()
                .limit(MAX_MISMATCHES)
                .toList();
    }
}
