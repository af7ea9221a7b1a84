package dev.reins.harnesses.exec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Field;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Any program. Its output is journaled but not interpreted, and its exit status is the verdict. */
public final class Exec implements Harness {
    @Override
    public String name() {
        return "exec";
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
        Field.unsupported("model", request.model() != null, "by the exec harness");
        Field.unsupported("instructions", request.instructions() != null, "by the exec harness");
        Field.unsupported("mcpServers", !request.mcpServers().isEmpty(), "by the exec harness");
        Field.unsupported(
                "policy",
                request.restrictsCommands(),
                "by the exec harness, which cannot see what a program runs, except for readOnly");
        Field.unsupported(
                "limits.startupSeconds",
                request.limits().startupSeconds() != null,
                "by the exec harness, which has no handshake");
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        return new Launch(
                request.command(), Map.of(), Map.of(), Map.of(), requireNonNullElse(request.prompt(), ""), null);
    }

    @Override
    public boolean speaksProtocol() {
        return false;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        return List.of();
    }
}
