package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Whether an agent is getting on, as a fold of what it printed, and when it must be stopped if it prints no more. */
final class Pulse {
    /** An agent may print a second result, for work that it left running in the background. */
    static final Duration LINGER = Duration.ofSeconds(10);

    private static final int MAX_OPEN_TOOLS = 1024;

    private final RunRequest.Limits limits;
    private final Harness harness;
    private final Set<String> openTools = new HashSet<>();
    private long beganAt;
    private long heardAt;
    private boolean started;
    private boolean ended;

    record Alarm(Instant at, Note.Stopping stop) {}

    Pulse(RunRequest.Limits limits, Harness harness) {
        this.limits = limits;
        this.harness = harness;
        started = !harness.speaksProtocol();
    }

    void began(long at) {
        beganAt = at;
        heardAt = at;
    }

    void heard(long at) {
        heardAt = at;
    }

    void observe(Signal signal) {
        switch (signal) {
            case Signal.Started _, Signal.Message _, Signal.Reasoning _ -> working();
            case Signal.ToolStarted tool -> {
                working();
                if (openTools.size() < MAX_OPEN_TOOLS) {
                    openTools.add(tool.id());
                }
            }
            case Signal.ToolEnded tool -> openTools.remove(tool.id());
            case Signal.Ended _ -> {
                started = true;
                ended = true;
            }
            case Signal.Warning _, Signal.Spent _, Signal.Cue _, Signal.Asked _, Signal.Printed _ -> {}
        }
    }

    private void working() {
        started = true;
        // One that converses has answered its only prompt. Grok may yet speak of a command that it left running.
        ended &= harness.converses();
    }

    /**
     * @param waiting whether it is a person who keeps the agent waiting
     * @param promptedAt when its owner last started it or spoke to it, which an outage may have put off for long
     */
    Optional<Alarm> alarm(boolean waiting, Instant promptedAt) {
        Instant heard = Instant.ofEpochMilli(heardAt);
        if (ended) {
            // One that converses would wait for another prompt.
            Duration grace = harness.converses() ? Duration.ZERO : openTools.isEmpty() ? LINGER : limits.idle();
            return Optional.of(new Alarm(heard.plus(grace), Note.Stopping.AFTER_ITS_END));
        } else if (waiting) {
            return Optional.empty();
        } else if (!started) {
            Instant due = Instant.ofEpochMilli(beganAt).plus(limits.startup());
            return failAt(
                    Collections.max(
                            List.of(due, promptedAt.plus(limits.startup().dividedBy(4)))),
                    ErrorCode.STARTUP_TIMEOUT.error(
                            "The %s agent did not finish starting within %d s. See its stderr in the journal, check `command`, or raise limits.startupSeconds."
                                    .formatted(harness.name(), limits.startup().toSeconds())));
        }
        // A plain program is like one long tool call, unless the request says how quiet it may be.
        boolean busy = harness.speaksProtocol() ? !openTools.isEmpty() : limits.idleSeconds() == null;
        return busy
                ? Optional.empty()
                : failAt(
                        heard.plus(limits.idle()),
                        ErrorCode.IDLE_TIMEOUT.error(
                                "The %s agent printed nothing for %d s, outside any tool call. Check that its model answers, or raise limits.idleSeconds."
                                        .formatted(harness.name(), limits.idle().toSeconds())));
    }

    private static Optional<Alarm> failAt(Instant at, RunError error) {
        return Optional.of(new Alarm(at, Note.Stopping.because(error)));
    }
}
