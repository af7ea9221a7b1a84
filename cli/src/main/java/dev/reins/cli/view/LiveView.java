package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.OutputReader;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Shows a run's journal to a person: the agent on standard output, and progress on standard error. */
public final class LiveView implements AutoCloseable {
    private final Terminal terminal;
    private final SignalView signals;
    private final @Nullable OutputReader protocol;
    private final Activity activity;

    public LiveView(Terminal terminal, Run run) {
        this.terminal = terminal;
        signals = new SignalView(terminal);
        protocol = Harnesses.named(run.harness())
                .filter(Harness::speaksProtocol)
                .map(OutputReader::new)
                .orElse(null);
        activity = new Activity(terminal, nameOf(run.status()));
    }

    /** Shows an array of entries as the API sends them. */
    public void show(JsonNode entries) {
        entries.forEach(this::showEntry);
        terminal.flush();
    }

    public void end(Run run) {
        activity.close();
        if (protocol != null) {
            protocol.end().forEach(signals::show);
        }
        signals.endFragments();
        run.warnings().stream()
                .filter(warning -> !signals.hasShown(warning))
                .forEach(warning -> terminal.warn("! " + warning));
        terminal.say(Style.of(run.status()), Wording.outcome(run, Instant.now()));
    }

    private void showEntry(JsonNode entry) {
        boolean more = entry.path("more").asBoolean();
        byte[] data = entry.has("base64")
                ? Base64.getDecoder().decode(entry.path("base64").asText())
                : entry.path("text").asText().getBytes(UTF_8);
        switch (entry.path("kind").asText()) {
            case Entry.STDOUT -> {
                if (protocol == null) {
                    terminal.out().verbatim(data, more);
                } else {
                    protocol.read(data, more).forEach(signals::show);
                }
            }
            case Entry.STDERR -> {
                if (protocol == null) {
                    terminal.err().verbatim(data, more);
                } else {
                    aside(data);
                }
            }
            case Entry.SETUP -> aside(data);
            case Entry.STATUS ->
                progress(
                        Json.read(data, StatusChange.class),
                        Instant.parse(entry.path("at").asText()));
            default -> {}
        }
    }

    private void aside(byte[] line) {
        terminal.err().line(Style.DIM, "  " + new String(line, UTF_8));
    }

    private void progress(StatusChange change, Instant at) {
        if (!change.status().isFinal()) {
            String step = requireNonNullElse(change.detail(), nameOf(change.status()));
            activity.become(step, at);
            if (change.detail() != null || change.status() != RunStatus.PREPARING) {
                terminal.err().line(Style.DIM, "· " + step);
            }
        }
    }

    private static String nameOf(RunStatus status) {
        return status.name().charAt(0) + status.wireName().substring(1);
    }

    @Override
    public void close() {
        activity.close();
    }
}
