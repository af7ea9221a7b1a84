package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.Translator;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import java.time.Instant;
import java.util.Base64;
import java.util.function.UnaryOperator;

/** Shows a run's journal to a person: the agent on standard output, and progress on standard error. */
public final class LiveView implements AutoCloseable {
    private final Terminal terminal;
    private final EventView events;
    private final Translator translator;
    private final Activity activity;
    private final UnaryOperator<String> commandLine;
    private boolean leftQueue;

    /** @param commandLine makes the line to type from a subcommand and its arguments */
    public LiveView(Terminal terminal, Run run, UnaryOperator<String> commandLine) {
        this.terminal = terminal;
        this.commandLine = commandLine;
        events = new EventView(terminal, run.runId(), commandLine);
        translator = new Translator(run.runId(), run.harness());
        activity = new Activity(terminal, nameOf(run.status()));
    }

    /** Shows an array of entries as the API sends them. */
    public synchronized void show(JsonNode entries) {
        leftQueue = true;
        entries.forEach(this::showEntry);
        terminal.flush();
    }

    /** Says why the run is queued, unless that is stale news. Any thread may call it. */
    public synchronized void showWait(String reason) {
        if (!leftQueue) {
            activity.become(reason, Instant.now());
            terminal.say(Style.DIM, "· " + reason);
        }
    }

    public synchronized void end(Run run) {
        leftQueue = true;
        activity.close();
        translator.finish(run, Event.Names.of(run)).forEach(this::showEvent);
        run.warnings().stream()
                .filter(warning -> !events.hasShown(warning))
                .forEach(warning -> terminal.warn("! " + warning));
        if (run.output() != null) {
            terminal.say("Output: " + run.output());
        }
        if (!run.artifacts().isEmpty()) {
            terminal.say(Wording.artifacts(run, commandLine));
        }
        terminal.say(Style.of(run.status()), Wording.outcome(run, Instant.now(), commandLine));
    }

    private void showEntry(JsonNode json) {
        byte[] data = json.has("base64")
                ? Base64.getDecoder().decode(json.path("base64").asText())
                : json.path("text").asText().getBytes(UTF_8);
        boolean more = json.path("more").asBoolean();
        String kind = json.path("kind").asText();
        if (!translator.readsLines() && (kind.equals(Entry.STDOUT) || kind.equals(Entry.STDERR))) {
            (kind.equals(Entry.STDOUT) ? terminal.out() : terminal.err()).verbatim(data, more);
        } else if (kind.equals(Entry.STDERR) || kind.equals(Entry.SETUP)) {
            aside(data);
        } else {
            long at = Instant.parse(json.path("at").asText()).toEpochMilli();
            translator
                    .accept(new Entry(0, json.path("seq").asLong(), at, kind, data, more, false, 0, 0))
                    .forEach(this::showEvent);
        }
    }

    private void showEvent(Event event) {
        if (event.body() instanceof Event.Status status) {
            progress(status, Instant.ofEpochMilli(event.at()));
        } else {
            events.show(event.body());
        }
    }

    private void aside(byte[] line) {
        terminal.err().line(Style.DIM, "  " + new String(line, UTF_8));
    }

    private void progress(Event.Status change, Instant at) {
        String step = requireNonNullElse(change.detail(), nameOf(change.status()));
        activity.become(step, at);
        if (change.detail() != null || change.status() != RunStatus.PREPARING) {
            terminal.err().line(Style.DIM, "· " + step);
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
