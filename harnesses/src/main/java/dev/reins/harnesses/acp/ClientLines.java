package dev.reins.harnesses.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Prompts;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Reins says to an ACP agent. It offers neither files nor terminals: the agent has the sandbox's. */
public final class ClientLines {
    private static final int METHOD_NOT_FOUND = -32601;

    /** What the handshake tells the agent, leaving out whatever its configuration files do. */
    public record Session(
            Placement placement,
            JsonNode capabilities,
            @Nullable String instructions,
            Map<String, RunRequest.McpServer> mcpServers) {}

    private ClientLines() {}

    public static String reply(Signal.Cue cue, RunRequest request, Session session) {
        JsonNode result = cue.line().path("result");
        JsonNode capabilities = result.path("agentCapabilities");
        Optional<String> resumed = session.placement().resumed();
        boolean loads = resumed.isPresent() && capabilities.path("loadSession").asBoolean();
        return Call.cuedBy(cue)
                .map(call -> call == Call.NEW_SESSION && loads ? Call.LOAD_SESSION : call)
                .map(call -> call.with(
                        switch (call) {
                            case INITIALIZE -> initialize(session);
                            case NEW_SESSION -> newSession(capabilities, request, session);
                            case LOAD_SESSION ->
                                newSession(capabilities, request, session).put("sessionId", resumed.orElseThrow());
                            case PROMPT ->
                                prompt(
                                        Call.answeredBy(cue.line()).equals(Optional.of(Call.LOAD_SESSION))
                                                ? TextNode.valueOf(resumed.orElse(""))
                                                : result.path("sessionId"),
                                        request,
                                        session);
                        }))
                .orElseGet(() -> response(cue, request));
    }

    public static String request(JsonNode id, String method, JsonNode params) {
        return Json.text(message(id).put("method", method).set("params", params));
    }

    private static JsonNode initialize(Session session) {
        return Json.object()
                .put("protocolVersion", Call.PROTOCOL_VERSION)
                .set("clientCapabilities", session.capabilities());
    }

    private static ObjectNode newSession(JsonNode capabilities, RunRequest request, Session session) {
        ObjectNode params = Json.object().put("cwd", session.placement().workspace());
        ArrayNode servers = params.putArray("mcpServers");
        new TreeMap<>(session.mcpServers()).forEach((name, server) -> {
            ObjectNode entry = servers.addObject().put("name", name);
            if (server.url() == null) {
                entry.put("command", server.command().getFirst());
                server.command().stream().skip(1).forEach(entry.putArray("args")::add);
                ArrayNode env = entry.putArray("env");
                new TreeMap<>(request.env())
                        .forEach((variable, value) ->
                                env.addObject().put("name", variable).put("value", value));
            } else {
                Field.unsupported(
                        "mcpServers.%s.url".formatted(name),
                        !capabilities.at("/mcpCapabilities/http").asBoolean(),
                        "by this agent, which takes only servers with a `command`");
                entry.put("type", "http").put("url", server.url()).putArray("headers");
            }
        });
        return params;
    }

    /** The protocol has no place for instructions but the prompt. */
    private static JsonNode prompt(JsonNode sessionId, RunRequest request, Session session) {
        ObjectNode params = Json.object().set("sessionId", sessionId);

        params.putArray("prompt")
                .addObject()
                .put("type", "text")
                .put("text", Prompts.asText(Prompts.after(session.instructions(), request)));
        return params;
    }

    private static String response(Signal.Cue cue, RunRequest request) {
        ObjectNode response = message(cue.line().path("id"));
        if (!AgentLines.asksPermission(cue.line())) {
            response.putObject("error").put("code", METHOD_NOT_FOUND).put("message", "Method not found");
            return Json.text(response);
        }
        ObjectNode outcome = response.putObject("result").putObject("outcome");
        JsonNode options = cue.line().at("/params/options");
        acceptableKinds(cue.allowed(), request)
                .flatMap(kind -> options.valueStream()
                        .filter(option -> option.path("kind").asText().equals(kind)))
                .findFirst()
                .ifPresentOrElse(
                        option -> outcome.put("outcome", "selected").set("optionId", option.get("optionId")),
                        () -> outcome.put("outcome", "cancelled"));
        return Json.text(response);
    }

    /** An agent that is always allowed stops asking, which would be the end of any policy. */
    private static Stream<String> acceptableKinds(boolean allowed, RunRequest request) {
        if (!allowed) {
            return Stream.of("reject_once", "reject_always");
        }
        return request.restrictsCommands() ? Stream.of("allow_once") : Stream.of("allow_once", "allow_always");
    }

    private static ObjectNode message(JsonNode id) {
        return Json.object().put("jsonrpc", "2.0").set("id", id);
    }
}
