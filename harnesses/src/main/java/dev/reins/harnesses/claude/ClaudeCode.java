package dev.reins.harnesses.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Pins;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Prompts;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.answer.Subset;
import dev.reins.schemas.RunRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Anthropic's Claude Code, run as {@code claude -p --output-format stream-json}. */
public final class ClaudeCode implements Harness {
    static final Vendor ANTHROPIC = new Vendor("https://api.anthropic.com", List.of(ClaudeConfig.KEY_VARIABLE));

    private static final List<String> FLAGS = List.of(
            "-p",
            "--output-format",
            "stream-json",
            "--verbose",
            "--permission-mode",
            "bypassPermissions",
            // A repository's settings could switch hooks off, or send the key elsewhere.
            "--setting-sources",
            "user",
            "--strict-mcp-config",
            // Nobody is there to answer, and work done in another worktree would be missing from the patch.
            "--disallowedTools",
            "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree");

    @Override
    public String name() {
        return "claude-code";
    }

    @Override
    public Optional<Pin> pin() {
        return Optional.of(Pins.CLAUDE_CODE);
    }

    @Override
    public Optional<Vendor> vendor() {
        return Optional.of(ANTHROPIC);
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        var config = new ClaudeConfig(request, placement);
        var argv = new ArrayList<>(placement.program(request));
        argv.addAll(FLAGS);
        argv.addAll(config.flags());
        placement.resumed().ifPresent(id -> argv.addAll(List.of("--resume", id)));
        Optional<String> schema = Subset.TOOL.schemaOf(request);
        schema.ifPresent(json -> argv.addAll(List.of("--json-schema", json)));
        String prompt = schema.isPresent()
                ? Prompts.task(placement.lateInstructions(request), request)
                : placement.prompt(request);
        // A slash at the very start would make it one of Claude Code's own commands.
        return new Launch(
                List.copyOf(argv),
                config.env(),
                config.homeFiles(),
                Map.of(),
                prompt.startsWith("/") ? " " + prompt : prompt,
                ClaudeConfig.KEY_VARIABLE);
    }

    @Override
    public boolean speaksProtocol() {
        return true;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        return ClaudeEvents.read(this, line);
    }

    @Override
    public boolean isGated() {
        return true;
    }

    @Override
    public Optional<String> skillsDirectory() {
        return Optional.of(ClaudeConfig.DIRECTORY + "/skills");
    }
}
