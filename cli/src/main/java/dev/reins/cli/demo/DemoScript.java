package dev.reins.cli.demo;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StrictReader;
import java.nio.file.Path;
import java.util.Optional;

/** What the demo asks of the agent, and how it knows that it was done. */
final class DemoScript {
    static final String HARNESS = "codex";
    private static final String FILE = "greeting.txt";
    /** In neither the request nor its commands: only the edited file holds it. */
    private static final String CORRECTED = "Hello, world!";

    private static final String PROMPT = """
            Fix the typo in greeting.txt.
            RUN: cat greeting.txt
            RUN: sed -i s/wrold/world/ greeting.txt
            RUN: cat greeting.txt
            """;
    /** Codex's own sandbox needs the same namespaces that {@code local} could not get. */
    private static final String WITHOUT_OWN_SANDBOX = """
            for word; do
              shift
              [ "$word" = workspace-write ] && word=danger-full-access
              set -- "$@" "$word"
            done
            exec "$0" "$@"
            """;

    private DemoScript() {}

    static RunRequest request(String runId, boolean isolated, Path codex) {
        ObjectNode request = Json.object()
                .put("runId", runId)
                .put("harness", HARNESS)
                .put("model", RunRequest.SCRIPTED_MODEL)
                .put("prompt", PROMPT);
        request.withArray("/workspace/files").addObject().put("path", FILE).put("content", "Hello, wrold!\n");
        request.withObject("/limits")
                .put("timeoutSeconds", 120)
                .put("setupSeconds", 120)
                .put("queueSeconds", 120);
        if (!isolated) {
            request.putArray("command")
                    .add("sh")
                    .add("-c")
                    .add(WITHOUT_OWN_SANDBOX)
                    .add(codex.toString());
        }
        return StrictReader.JSON.read(request, RunRequest.class);
    }

    /** Why the demo did not do what it claims, if it did not. */
    static Optional<String> fault(Run run, String patch, long entriesSeen) {
        if (run.status() != RunStatus.SUCCEEDED) {
            return Optional.of("its run did not succeed");
        } else if (!patch.contains("+" + CORRECTED)) {
            return Optional.of("the agent did not correct " + FILE);
        } else if (entriesSeen != run.lastSeq()) {
            return Optional.of("%d of the journal's %d entries arrived".formatted(entriesSeen, run.lastSeq()));
        }
        return Optional.empty();
    }
}
