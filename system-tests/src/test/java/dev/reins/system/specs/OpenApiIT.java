package dev.reins.system.specs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Every operation of the OpenAPI file is called, and its answer held to the file. */
@ExtendWith(SharedServer.class)
class OpenApiIT {
    private final Api api;
    private final Spec spec;
    private final Set<String> called = new HashSet<>();
    private final Request request = Request.codex(
                    "RUN: echo one >a.txt; echo two >b\nRUN: sudo ls\nANSWER: {\"done\": true}")
            .with("policy.commands", Map.of("ask", List.of("echo *"), "deny", List.of("sudo *")))
            .with("expect.schema.type", "object")
            .with("labels.kind", "described")
            .with("workspace.files", List.of(Map.of("path", "a.txt", "content", "")))
            .with("artifacts", List.of("a.txt"));
    private final Map<String, String> values = new HashMap<>(
            Map.of("id", request.id(), "path", "a.txt", "file", "preact.js", "name", "editor", "approvalId", "none"));

    OpenApiIT(Reins reins) {
        api = reins.api();
        spec = Spec.served(api, "/openapi.json");
    }

    @Test
    void everyOperationAnswersAsDescribed() throws Exception {
        Reins.install("codex");
        call("POST /v1/runs", request, 202);
        call("POST /v1/runs", request, 200);
        call("POST /v1/runs", request.with("priority", 1), 409);
        call("POST /v1/runs", Request.shell("true").with("sandbox.image", "debian"), 400);
        JsonNode waiting = Reins.eventually().until(() -> api.show(request.id()), run -> run.has("approvals"));
        call("GET /v1/runs/{id}", "", 200);
        call("GET /v1/runs/{id}/patch", "", 409);
        call("DELETE /v1/runs/{id}", "", 409);
        call("GET /v1/runs/{id}/files/{path}", "", 302);
        values.put("path", "");
        call("GET /v1/runs/{id}/files/{path}", "", 200);
        values.put("path", "a.txt");
        values.put("approvalId", waiting.at("/approvals/0/id").asText());
        call("POST /v1/runs/{id}/approvals/{approvalId}", "{\"allow\": true}", 202);
        api.awaitEnd(request.id(), "succeeded");

        spec.operations().stream()
                .filter(operation -> operation.matches("(GET|HEAD) (?!/v1/ws|.*/files/).*"))
                .forEach(operation -> call(operation, "", 200));
        call("GET /v1/ws", "", 400);
        call("GET /v1/runs/{id}/files/{path}", "", 409);
        call("POST /v1/runs/{id}/services/{name}", "", 409);
        call("GET /v1/runs/{id}/journal", "", 200, "Accept", "text/event-stream");
        call("GET /v1/runs/{id}/journal", "", 416, "Last-Event-ID", "99999");
        call("GET /v1/runs/{id}/events", "", 204, "Last-Event-ID", "end");
        call("GET /v1/runs/{id}/artifacts/{path}", "", 206, "Range", "bytes=1-2");
        call("POST /v1/runs/{id}/tokens", "{\"ttlSeconds\": 60, \"scopes\": [\"events\"]}", 200);
        call("POST /v1/runs/{id}/cancel", "", 202);
        call("POST /v1/ag-ui", """
                {"threadId": "described", "runId": "described", "messages": [], "forwardedProps": %s}""".formatted(Request.shell("false")), 200);
        call("DELETE /v1/runs/{id}", "", 204);
        call("GET /v1/runs/{id}", "", 404);

        assertThat(called).containsExactlyInAnyOrderElementsOf(spec.operations());
    }

    @Test
    void aTokenIsNeededExactlyWhereTheFileSays() {
        assertThat(spec.operations()).allSatisfy(operation -> {
            JsonNode security = spec.operation(operation).path("security");
            boolean open = security.isArray()
                    && (security.isEmpty() || security.valueStream().anyMatch(JsonNode::isEmpty));
            Answer answer = send(api.withToken(null), operation, "");

            assertThat(answer.status() != 401).as(operation).isEqualTo(open);
            if (!open) {
                check(spec.operation(operation).at("/responses/default"), answer);
            }
        });
    }

    @Test
    void queryParametersAreThoseThatTheGatewayLists() {
        assertThat(spec.operations()).allSatisfy(operation -> {
            List<String> described = spec.operation(operation)
                    .path("parameters")
                    .valueStream()
                    .map(spec::resolve)
                    .filter(parameter -> parameter.path("in").asText().equals("query"))
                    .map(parameter -> parameter.path("name").asText())
                    .toList();
            if (!described.isEmpty()) {
                String detail = send(api, operation + "?unknown=1", "").problem(400, "invalid_request");
                assertThat(detail.replaceAll(".*There are |\\.$", "").split(", "))
                        .containsExactlyInAnyOrderElementsOf(described);
            }
        });
    }

    private void call(String operation, Object body, int status, String... headers) {
        JsonNode described = spec.operation(operation);
        if (described.has("requestBody")) {
            spec.check(
                    described.requiredAt("/requestBody/content/application~1json/schema"), Api.parse(body.toString()));
        }
        check(
                described.path("responses").required("" + status),
                send(api, operation, body, headers).expect(status));
        called.add(operation);
    }

    private Answer send(Api as, String operation, Object body, String... headers) {
        String[] parts = operation.split(" ");
        String path = Pattern.compile("\\{(\\w+)}").matcher(parts[1]).replaceAll(name -> values.get(name.group(1)));
        return as.call(parts[0], path, body.toString(), headers);
    }

    private void check(JsonNode reference, Answer answer) {
        JsonNode response = spec.resolve(reference);
        response.path("headers")
                .fieldNames()
                .forEachRemaining(name -> assertThat(answer.header(name)).isNotEmpty());
        if (!response.has("content")
                || response.path("content").has("*/*")
                || answer.response().request().method().equals("HEAD")) {
            return;
        }
        String type = answer.header("Content-Type").replaceFirst(";.*", "");
        JsonNode content = response.path("content").required(type);
        if (content.has("x-itemSchema")) {
            List<JsonNode> items = type.equals("text/event-stream")
                    ? Events.parse(answer.text()).all()
                    : answer.text().lines().map(Api::parse).toList();
            assertThat(items).isNotEmpty();
            spec.check(Json.object().set("items", content.get("x-itemSchema")), Json.MAPPER.valueToTree(items));
        } else if (content.has("schema")) {
            spec.check(content.get("schema"), answer.json());
        }
    }
}
