package dev.reins.harnesses.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Pins;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.acp.AgentLines;
import dev.reins.harnesses.acp.ClientLines;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Codex behind its ACP adapter. It is configured and gated as {@link Codex} is; only the conversation differs. */
public final class CodexAcp implements Harness {
    private static final String TITLE_STAGE = "session/set_title";
    private static final String FAILURE = "/_meta/jetbrains/air/sessionFailure";

    @Override
    public String name() {
        return "codex-acp";
    }

    @Override
    public Optional<Pin> pin() {
        return Optional.of(Pins.CODEX_ACP);
    }

    @Override
    public Optional<Vendor> vendor() {
        return Optional.of(Codex.OPENAI);
    }

    @Override
    public void checkUnisolated(RunRequest request) {
        Field.unsupported(
                "policy.commands",
                request.restrictsCommands(),
                "by codex-acp on the host provider, since it takes hooks only from /etc (the codex harness has no such need)");
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        return new Launch(
                placement.program(request),
                Map.of(
                        "CODEX_HOME",
                        CodexConfig.directory(placement),
                        "INITIAL_AGENT_MODE",
                        placement.isolated() ? "agent-full-access" : "workspace-write",
                        "CODEX_ACP_PROMPT_SUGGESTIONS",
                        "false"),
                CodexConfig.homeFiles(request, placement),
                CodexGate.etcFiles(placement),
                "",
                CodexConfig.KEY_VARIABLE);
    }

    @Override
    public boolean speaksProtocol() {
        return true;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        JsonNode notice = line.at("/params/update" + FAILURE);
        if (notice.isObject()) {
            return List.of(new Signal.Warning(account(notice)));
        }
        JsonNode failure = line.at("/result" + FAILURE);
        return AgentLines.read(this, line).stream()
                .flatMap(signal -> switch (signal) {
                    // For a session with no title, the adapter shows the prompt to a second model, which has tools too.
                    case Signal.Started(String created)
                    when created != null -> Stream.of(signal, new Signal.Cue(line, TITLE_STAGE, false));
                    // Commands pass the gate. What Codex asks for here is leave to step outside its own sandbox.
                    case Signal.Asked _ -> Stream.of(new Signal.Cue(line, null, false));
                    case Signal.Ended _
                    when failure.isObject() -> Stream.of(new Signal.Ended(ModelFailure.of(this, account(failure))));
                    default -> Stream.of(signal);
                })
                .toList();
    }

    private static String account(JsonNode failure) {
        return (failure.path("title").asText("") + " " + failure.path("details").asText("")).strip();
    }

    @Override
    public boolean converses() {
        return true;
    }

    @Override
    public String reply(Signal.Cue cue, RunRequest request, Placement placement) {
        if (TITLE_STAGE.equals(cue.stage())) {
            return ClientLines.request(
                    TextNode.valueOf("title"),
                    TITLE_STAGE,
                    Json.object()
                            .put("title", "Reins")
                            .set("sessionId", cue.line().at("/result/sessionId")));
        }
        // Without this extension, the adapter reports a model's outage as a message and a turn that ended well.
        ObjectNode capabilities = Json.object();
        capabilities
                .withObject("/_meta/jetbrains/air")
                .put("version", 1)
                .putArray("capabilities")
                .add("sessionFailure");
        // With it, commands' output is left out unless this is asked for too.
        capabilities.withObject("/_meta").put("terminal_output_delta", true);
        return ClientLines.reply(
                cue,
                request,
                new ClientLines.Session(placement, capabilities, placement.lateInstructions(request), Map.of()));
    }

    @Override
    public boolean isGated() {
        return true;
    }

    @Override
    public Optional<String> skillsDirectory() {
        return Optional.of(CodexConfig.SKILLS);
    }
}
