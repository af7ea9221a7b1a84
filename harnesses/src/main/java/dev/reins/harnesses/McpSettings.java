package dev.reins.harnesses;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A request's MCP servers, for agents that expand {@code ${VARIABLE}} anywhere in their settings. */
public final class McpSettings {
    private McpSettings() {}

    /** For each server that is a program, a script in HOME that keeps its arguments as text and the model key from it. */
    public static Map<String, String> scripts(RunRequest request, String keyVariable) {
        var scripts = new HashMap<String, String>();
        request.mcpServers().forEach((name, server) -> {
            if (server.url() == null) {
                String command = server.command().stream()
                        .map(word -> "'" + word.replace("'", "'\\''") + "'")
                        .collect(Collectors.joining(" "));
                scripts.put(script(name), "unset %s\nexec %s\n".formatted(keyVariable, command));
            }
        });
        return scripts;
    }

    /** Each server by name: {@code command} and {@code args}, or {@code type}, {@code url} and {@code headers}. */
    public static ObjectNode servers(RunRequest request, String home) {
        ObjectNode servers = Json.object();
        request.mcpServers().forEach((name, server) -> {
            ObjectNode entry = servers.putObject(name);
            if (server.url() == null) {
                entry.put("command", "/bin/sh").putArray("args").add(home + "/" + script(name));
            } else {
                ObjectNode headers = entry.put("type", "http")
                        .put("url", server.url().replace("$", "%24"))
                        .putObject("headers");
                server.headerSecrets().forEach((header, secret) -> headers.put(header, "${" + secret + "}"));
            }
        });
        return servers;
    }

    private static String script(String name) {
        return ".reins-mcp/" + name + ".sh";
    }
}
