package dev.reins.system.specs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunRequest;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedServer.class)
class RequestSchemaIT {
    private static final YAMLMapper YAML = new YAMLMapper();

    private final Api api;
    private final Spec spec;

    RequestSchemaIT(Reins reins) {
        api = reins.api();
        spec = Spec.served(api, "/request.schema.json");
    }

    @Test
    void aRequestAndARunHaveExactlyTheFieldsOfTheirRecords() {
        compare(spec, spec.document(), Json.MAPPER.constructType(RunRequest.class));
        Spec http = Spec.served(api, "/openapi.json");
        compare(http, http.document().at("/components/schemas/Run"), Json.MAPPER.constructType(Run.class));
    }

    private static void compare(Spec spec, JsonNode reference, JavaType type) {
        JsonNode schema = spec.resolve(reference);
        if (type.isRecordType()) {
            List<BeanPropertyDefinition> fields =
                    Json.MAPPER.getDeserializationConfig().introspect(type).findProperties();
            assertThat(schema.path("properties").propertyStream().map(Map.Entry::getKey))
                    .as("the fields of %s", type)
                    .containsExactlyInAnyOrderElementsOf(
                            fields.stream().map(BeanPropertyDefinition::getName).toList());
            fields.forEach(
                    field -> compare(spec, schema.path("properties").path(field.getName()), field.getPrimaryType()));
        } else if (type.isContainerType()) {
            compare(spec, schema.path(type.isMapLikeType() ? "additionalProperties" : "items"), type.getContentType());
        } else if (!type.isJavaLangObject() && !type.hasRawClass(JsonNode.class)) {
            assertThat(schema.path("type").asText())
                    .as(reference::toString)
                    .isEqualTo(
                            switch (type.getRawClass().getSimpleName()) {
                                case "int", "Integer", "long", "Long" -> "integer";
                                case "Double" -> "number";
                                case "boolean" -> "boolean";
                                default -> "string";
                            });
        }
    }

    @Test
    void itAcceptsTheExamplesWhichNameItForEditors() throws IOException {
        try (Stream<Path> files = Files.list(Reins.ROOT.resolve("examples/requests"))) {
            assertThat(files.toList()).isNotEmpty().allSatisfy(file -> {
                spec.check(spec.document(), YAML.readTree(file.toFile()));
                Path named =
                        file.resolveSibling(Files.readAllLines(file).getFirst().replaceFirst(".*\\$schema=", ""));
                assertThat(Api.parse(Files.readString(named)))
                        .isEqualTo(api.get("/request.schema.json").json());
            });
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "promt: x",
                "runId: -x",
                "limits: {timeoutSeconds: 0}",
                "env: {1A: x}",
                "env: {A: 1}",
                "labels: {a=b: c}",
                "policy: {default: maybe}",
                "workspace: {files: [{path: a}]}",
                "workspace: {source: {ref: main}}"
            })
    void itRefusesWhatTheServerRefuses(String field) throws IOException {
        JsonNode request = YAML.readTree("harness: exec\ncommand: [date]\n" + field);

        assertThat(spec.faults(spec.document(), request)).hasSize(1);
        api.post("/v1/runs", request).problem(400, "invalid_request");
    }
}
