package dev.reins.harnesses.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Any agent that speaks the Agent Client Protocol on stdio. The request brings the program and its model settings. */
public final class Acp implements Harness {
    @Override
    public String name() {
        return "acp";
    }

    @Override
    public Optional<Pin> pin() {
        return Optional.empty();
    }

    @Override
    public Optional<Vendor> vendor() {
        return Optional.empty();
    }

    @Override
    public void check(RunRequest request) {
        if (request.command().isEmpty()) {
            throw Field.invalid("command", "is required for the acp harness");
        }
        Field.unsupported(
                "model", request.model() != null, "by the acp harness; set it in the agent's `command` or `env`");
        request.mcpServers()
                .forEach((name, server) -> Field.unsupported(
                        "mcpServers.%s.headerSecrets".formatted(name),
                        !server.headerSecrets().isEmpty(),
                        "by the acp harness, whose messages to the agent are kept in files"));
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        return new Launch(request.command(), Map.of(), Map.of(), Map.of(), "", null);
    }

    @Override
    public boolean speaksProtocol() {
        return true;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        return AgentLines.read(this, line);
    }

    @Override
    public boolean converses() {
        return true;
    }

    @Override
    public String reply(Signal.Cue cue, RunRequest request, Placement placement) {
        return ClientLines.reply(
                cue,
                request,
                new ClientLines.Session(placement, Json.object(), request.instructions(), request.mcpServers()));
    }
}
