package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Published;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Text;
import dev.reins.schemas.Usage;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How far a run has come: a pure fold of its journal, the same while writing it and when taking it over. */
final class Progress {
    private static final int SETUP_TAIL_LINES = 10;
    private static final int SETUP_TAIL_LINE_CHARS = 400;

    private final AgentProgress agent;
    private final PatchTally patch = new PatchTally();
    private final Map<String, Instant> begunSteps = new HashMap<>();
    private final Map<String, Integer> endedSteps = new HashMap<>();
    private final Map<String, Note.Stopping> stoppedSteps = new HashMap<>();
    private final Map<String, String> tails = new HashMap<>();
    private final Deque<String> setupTail = new ArrayDeque<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<Artifact> artifacts = new ArrayList<>();
    private @Nullable JsonNode output;
    private @Nullable Published pushing;
    private @Nullable Published published;
    private @Nullable Instant startedAt;
    private final List<String> triedSnapshots = new ArrayList<>();
    private Note.@Nullable Placed placed;
    private Note.@Nullable Held held;
    private Note.@Nullable Guarded guarded;
    private @Nullable Usage metered;
    private Note.@Nullable Halted halted;
    private StatusChange status = StatusChange.to(RunStatus.PREPARING, null);
    private Note.@Nullable Furnishing furnishing;
    private List<String> settings = List.of();
    private String lastStep = "";
    private boolean ended;
    private long entries;
    private long entriesBeforeJob;
    private long stdoutOffset;
    private long stderrOffset;

    Progress(RunRequest request, Harness harness) {
        agent = new AgentProgress(request, harness);
    }

    void apply(Entry entry) {
        if (startedAt == null) {
            startedAt = Instant.ofEpochMilli(entry.at());
        }
        entries = entry.seq();
        ended = entry.last();
        stdoutOffset = entry.stdoutOffset();
        stderrOffset = entry.stderrOffset();
        switch (entry.kind()) {
            case Entry.SETUP -> remember(entry.text());
            case Entry.STATUS -> apply(Json.read(entry.data(), StatusChange.class));
            case Entry.PATCH -> patch.add(entry);
            case Entry.CONTROL -> apply(entry, Json.read(entry.data(), Note.class));
            default -> agent.apply(entry);
        }
    }

    private void apply(StatusChange change) {
        if (change.onlyTellsUsage()) {
            metered = change.usage();
        } else {
            status = change;
            agent.docket().onStatus(status);
        }
    }

    private void apply(Entry entry, Note note) {
        switch (note) {
            case Note.Placed next -> moveTo(next, Instant.ofEpochMilli(entry.at()));
            case Note.Excused(long millis) -> startedAt = startedAt().plusMillis(millis);
            case Note.Began(String step) -> {
                begunSteps.put(step, Instant.ofEpochMilli(entry.at()));
                lastStep = step;
                entriesBeforeJob = entry.seq();
                stdoutOffset = 0;
                stderrOffset = 0;
                setupTail.clear();
                if (step.equals(AgentStep.STEP)) {
                    agent.began(entry);
                }
            }
            case Note.Leased _ -> {}
            case Note.Held holder -> {
                held = holder;
                guarded = null;
            }
            case Note.Guarded holder -> guarded = holder;
            case Note.Metered(Usage usage) -> metered = usage;
            case Note.Stopping stop -> stoppedSteps.put(lastStep, stop);
            case Note.Ended(String step, int status) -> {
                endedSteps.put(step, status);
                tails.put(step, setupTail());
                if (step.equals(AgentStep.STEP)) {
                    agent.ended(entry);
                }
            }
            case Note.Furnishing stage -> furnishing = stage;
            case Note.Configuring(List<String> paths) -> settings = paths;
            case Note.Checked checked -> output = checked.output();
            case Note.Pushing push -> pushing = push.intended();
            case Note.Pushed pushed -> published = pushed.published();
            case Note.Kept kept -> artifacts.addAll(kept.artifacts());
            case Note.Halted halt -> halted = halt;
            case Note.Warned(String text) -> warnings.add(text);
        }
    }

    private void moveTo(Note.Placed next, Instant at) {
        if (placed != null || next.warmFrom() != null || next.saveAs() != null) {
            // Looking or waiting for a snapshot takes nothing from the time that the run has.
            startedAt = at;
        }
        placed = next;
        warmFrom().ifPresent(triedSnapshots::add);
        begunSteps.clear();
        endedSteps.clear();
        stoppedSteps.clear();
    }

    private void remember(String line) {
        if (setupTail.size() == SETUP_TAIL_LINES) {
            setupTail.removeFirst();
        }
        setupTail.add(Text.cap(line, SETUP_TAIL_LINE_CHARS));
    }

    /** The moment from which the run's limits count. */
    Instant startedAt() {
        return requireNonNull(startedAt);
    }

    StatusChange status() {
        return status;
    }

    long entries() {
        return entries;
    }

    long entriesOfJob() {
        return entries - entriesBeforeJob;
    }

    Optional<String> place() {
        return Optional.ofNullable(placed).map(Note.Placed::place);
    }

    Optional<String> warmFrom() {
        return Optional.ofNullable(placed).map(Note.Placed::warmFrom);
    }

    Optional<String> snapshotToSave() {
        return Optional.ofNullable(placed).map(Note.Placed::saveAs);
    }

    Optional<String> base() {
        return Optional.ofNullable(placed).map(Note.Placed::base);
    }

    Optional<Note.Replacing> replacing() {
        return Optional.ofNullable(placed).map(Note.Placed::replacing);
    }

    List<String> triedSnapshots() {
        return List.copyOf(triedSnapshots);
    }

    /** Whether the sandbox holds work, so that a new one could not stand in for it. */
    boolean touchedSandbox() {
        return !begunSteps.isEmpty() || !endedSteps.isEmpty();
    }

    /** Whether a job may still be running, or was lost. Archiving does not count, as it spoils nothing. */
    boolean hasUnendedJob() {
        return begunSteps.keySet().stream()
                .anyMatch(step -> !endedSteps.containsKey(step) && !step.equals(ArchiveStep.STEP));
    }

    Optional<Note.Furnishing> furnishing() {
        return Optional.ofNullable(furnishing);
    }

    List<String> settings() {
        return settings;
    }

    Optional<Note.Held> held() {
        return Optional.ofNullable(held);
    }

    Optional<Note.Guarded> guarded() {
        return Optional.ofNullable(guarded);
    }

    /** Of the key holder that the agent calls, wherever it runs. */
    Optional<String> holderUrl() {
        return held().map(Note.Held::url).or(() -> guarded().map(Note.Guarded::url));
    }

    Optional<Usage> metered() {
        return Optional.ofNullable(metered);
    }

    Optional<Instant> beganAt(String step) {
        return Optional.ofNullable(begunSteps.get(step));
    }

    /** Whether another job has begun since this one. */
    boolean isPast(String step) {
        return begunSteps.containsKey(step) && !lastStep.equals(step);
    }

    Optional<Integer> statusOf(String step) {
        return Optional.ofNullable(endedSteps.get(step));
    }

    Optional<Note.Stopping> stopOf(String step) {
        return Optional.ofNullable(stoppedSteps.get(step));
    }

    /** Why the latest job is being stopped, if it is. */
    Optional<Note.Stopping> stopping() {
        return stopOf(lastStep);
    }

    Optional<Note.Halted> halted() {
        return Optional.ofNullable(halted);
    }

    /** The last {@code setup} lines of the latest job. */
    String setupTail() {
        return String.join("\n", setupTail);
    }

    /** The last {@code setup} lines of a job that has ended. */
    String tailOf(String step) {
        return tails.getOrDefault(step, "");
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    Optional<JsonNode> output() {
        return Optional.ofNullable(output);
    }

    Optional<Published> pushing() {
        return Optional.ofNullable(pushing);
    }

    Optional<Published> published() {
        return Optional.ofNullable(published);
    }

    List<Artifact> artifacts() {
        return List.copyOf(artifacts);
    }

    AgentProgress agent() {
        return agent;
    }

    PatchTally patch() {
        return patch;
    }

    boolean ended() {
        return ended;
    }

    long stdoutOffset() {
        return stdoutOffset;
    }

    long stderrOffset() {
        return stderrOffset;
    }
}
