package dev.reins.harnesses.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Pins;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.answer.Subset;
import dev.reins.schemas.RunRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** OpenAI's Codex CLI, run as {@code codex exec --json}. */
public final class Codex implements Harness {

    static final Vendor OPENAI = new Vendor("https://api.openai.com/v1", List.of("CODEX_API_KEY", "OPENAI_API_KEY"));

    private static final String SCHEMA_FILE = CodexConfig.DIRECTORY + "/reins-schema.json";

    @Override
    public String name() {
        return "codex";
    }

    @Override
    public Optional<Pin> pin() {
        return Optional.of(Pins.CODEX);
    }

    @Override
    public Optional<Vendor> vendor() {
        return Optional.of(OPENAI);
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        var argv = new ArrayList<>(placement.program(request));
        // Codex's own sandbox cannot nest inside ours: every command would fail.
        String sandbox = placement.isolated() ? "danger-full-access" : "workspace-write";
        argv.addAll(List.of("exec", "--json", "--skip-git-repo-check", "--sandbox", sandbox));
        if (CodexGate.isInHome(placement)) {
            argv.add(CodexGate.TRUST_FLAG);
        }
        var files = new HashMap<>(CodexConfig.homeFiles(request, placement));
        Subset.STRICT.schemaOf(request).ifPresent(json -> {
            files.put(SCHEMA_FILE, json);
            argv.addAll(List.of("--output-schema", placement.home() + "/" + SCHEMA_FILE));
        });
        placement.resumed().ifPresent(id -> argv.addAll(List.of("resume", id)));
        argv.add("-");
        return new Launch(
                List.copyOf(argv),
                Map.of("CODEX_HOME", CodexConfig.directory(placement)),
                files,
                CodexGate.etcFiles(placement),
                placement.prompt(request),
                CodexConfig.KEY_VARIABLE);
    }

    @Override
    public boolean speaksProtocol() {
        return true;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        return CodexEvents.read(this, line);
    }

    @Override
    public boolean countsWholeSession() {
        return true;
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
