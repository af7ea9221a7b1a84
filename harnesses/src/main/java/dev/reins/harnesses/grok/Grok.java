package dev.reins.harnesses.grok;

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

/** xAI's Grok Build, run headless with {@code --output-format streaming-json}. */
public final class Grok implements Harness {
    static final Vendor XAI = new Vendor("https://api.x.ai/v1", List.of(GrokConfig.KEY_VARIABLE));

    private static final List<String> FLAGS = List.of(
            "--prompt-file",
            "/dev/stdin",
            // Otherwise a long prompt is cut.
            "--verbatim",
            "--output-format",
            "streaming-json",
            "--always-approve",
            // Otherwise the repository's AGENTS.md is ignored.
            "--trust",
            "--no-auto-update",
            "--no-plan",
            "--disallowed-tools");
    /** {@code --no-plan} alone still offers them. */
    private static final String PLAN_TOOLS = "enter_plan_mode,exit_plan_mode";

    @Override
    public String name() {
        return "grok";
    }

    @Override
    public Optional<Pin> pin() {
        return Optional.of(Pins.GROK);
    }

    @Override
    public Optional<Vendor> vendor() {
        return Optional.of(XAI);
    }

    @Override
    public Launch launch(RunRequest request, Placement placement) {
        var argv = new ArrayList<>(placement.program(request));
        Placement.Session session = placement.session();
        if (session != null) {
            // Grok names a session of its own only in its last line, which a stopped run never prints.
            argv.addAll(List.of(session.stored() ? "--resume" : "--session-id", session.id()));
        }
        Subset.STRICT.schemaOf(request).ifPresent(json -> argv.addAll(List.of("--json-schema", json)));
        argv.addAll(FLAGS);
        argv.add(GrokConfig.usesVendor(placement) ? PLAN_TOOLS : PLAN_TOOLS + ",image_edit");
        // It waits in silence, so it must give up before it counts as idle. By default this is its own 600 s.
        argv.add("--background-wait-timeout="
                + Math.max(1, request.limits().idle().toSeconds() * 2 / 3));
        Map<String, String> env = Map.of(
                "GROK_HOME",
                placement.home() + "/" + GrokConfig.DIRECTORY,
                // Otherwise it repeats all its retries, in silence, for many minutes.
                "GROK_TURN_TRANSIENT_RETRY",
                "0");
        return new Launch(
                List.copyOf(argv),
                env,
                GrokConfig.homeFiles(request, placement),
                Map.of(),
                Prompts.asText(placement.prompt(request)),
                GrokConfig.KEY_VARIABLE);
    }

    @Override
    public boolean speaksProtocol() {
        return true;
    }

    @Override
    public List<Signal> read(JsonNode line) {
        return GrokEvents.read(this, line);
    }

    @Override
    public boolean streamsText() {
        return true;
    }

    @Override
    public boolean isGated() {
        return true;
    }

    @Override
    public Optional<String> skillsDirectory() {
        return Optional.of(GrokConfig.DIRECTORY + "/skills");
    }
}
