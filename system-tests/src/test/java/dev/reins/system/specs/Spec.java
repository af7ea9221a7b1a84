package dev.reins.system.specs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.reins.system.fixture.Api;
import java.util.List;
import java.util.Locale;

/** A description as the gateway serves it to anyone, but with each object closed, so that an undescribed field fails. */
public record Spec(JsonNode document) {
    private static final SchemaRegistry VALIDATOR = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry -> registry.schemaRegistryConfig(SchemaRegistryConfig.builder()
                            .formatAssertionsEnabled(true)
                            .build())
                    .schemaLoader(loader -> loader.fetchRemoteResources(false)));

    public static Spec served(Api api, String path) {
        JsonNode document = api.withToken(null).get(path).expect(200).json();
        close(document);
        return new Spec(document);
    }

    private static void close(JsonNode node) {
        if (node instanceof ObjectNode schema && schema.has("properties") && !schema.has("additionalProperties")) {
            schema.put("additionalProperties", false);
        }
        node.forEach(Spec::close);
    }

    /** Each as {@code GET /v1/runs/{id}}. */
    public List<String> operations() {
        return document.path("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .filter(method -> method.getValue().has("operationId"))
                        .map(method -> method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .toList();
    }

    JsonNode operation(String name) {
        String[] parts = name.split(" ");
        return document.required("paths").required(parts[1]).required(parts[0].toLowerCase(Locale.ROOT));
    }

    JsonNode resolve(JsonNode node) {
        return node.has("$ref")
                ? resolve(document.requiredAt(node.path("$ref").asText().substring(1)))
                : node;
    }

    /** @param schema a part of this description */
    List<String> faults(JsonNode schema, JsonNode value) {
        ObjectNode whole = schema.deepCopy();
        if (document.has("components")) {
            whole.set("components", document.get("components"));
        }
        return VALIDATOR.getSchema(whole).validate(value).stream()
                .map(Object::toString)
                .toList();
    }

    void check(JsonNode schema, JsonNode value) {
        assertThat(faults(schema, value)).as(value::toString).isEmpty();
    }
}
