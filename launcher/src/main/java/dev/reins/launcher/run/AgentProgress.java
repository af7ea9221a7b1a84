package dev.reins.launcher.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Turn;
import dev.reins.harnesses.answer.Answers;
import dev.reins.harnesses.answer.PrintedAnswer;
import dev.reins.harnesses.policy.CommandPolicy;
import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunRequest;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the agent has said, is doing and is owed: a pure fold of its entries. */
final class AgentProgress {
    private static final int MAX_UNANSWERED = 1000;

    private final Harness harness;
    private final OutputReader output;
    private final Turn turn;
    private final Pulse pulse;
    private final Dialogue dialogue = new Dialogue();
    private final Docket docket = new Docket();
    private final @Nullable Trespass trespass;
    private final SessionTrace session = new SessionTrace();
    private final @Nullable PrintedAnswer printed;
    private boolean flooded;

    AgentProgress(RunRequest request, Harness harness) {
        this.harness = harness;
        output = new OutputReader(harness);
        turn = new Turn(harness);
        pulse = new Pulse(request.limits(), harness);
        trespass = harness.isGated()
                ? null
                : CommandPolicy.of(request).map(Trespass::new).orElse(null);
        printed = request.expect().schema() == null || harness.speaksProtocol() ? null : new PrintedAnswer();
        if (harness.converses()) {
            dialogue.add(Signal.Cue.OPENING);
        }
    }

    void apply(Entry entry) {
        switch (entry.kind()) {
            case Entry.STDOUT -> {
                pulse.heard(entry.at());
                observe(entry, output.read(entry.data(), entry.more()));
                if (printed != null) {
                    printed.add(entry.data(), entry.more());
                }
            }
            case Entry.STDERR -> {
                turn.stderr(entry.data());
                if (!harness.speaksProtocol()) {
                    pulse.heard(entry.at());
                }
            }
            case Entry.STDIN -> dialogue.onStdin(entry.more());
            case Entry.APPROVAL -> apply(entry, Json.read(entry.data(), Ruling.class));

            default -> {}
        }
    }

    void began(Entry note) {
        pulse.began(note.at());
    }

    void ended(Entry note) {
        observe(note, output.end());
    }

    private void apply(Entry entry, Ruling ruling) {
        pulse.heard(entry.at());
        docket.onRuling(ruling).ifPresent(dialogue::add);
        if (ruling.decision() == Ruling.Decision.DENY) {
            turn.refusedByPolicy(ruling.command());
        }
    }

    private void observe(Entry entry, List<Signal> signals) {
        for (Signal signal : signals) {
            if (harness.converses() && !session.hasStarted() && signal.isWork()) {
                continue;
            }
            session.observe(signal);
            turn.observe(signal);
            pulse.observe(signal);
            if (trespass != null) {
                trespass.observe(signal);
            }
            flooded |= dialogue.owed() + docket.unsettled() > MAX_UNANSWERED;
            switch (signal) {
                case Signal.Cue cue when !flooded -> dialogue.add(cue);
                case Signal.Asked request when !flooded -> docket.onRequest(entry.seq(), request);
                case Signal.ToolStarted call when trespass != null -> docket.onCall(call);
                default -> {}
            }
        }
    }

    /** @param exitStatus 0 for an agent that was stopped after its end */
    Turn.Verdict verdict(int exitStatus) {
        return turn.verdict(exitStatus);
    }

    /** The value for {@code expect.schema}, as yet unchecked. It is masked again, since it was JSON within JSON. */
    JsonNode answer(Masker masker) {
        return printed != null ? printed.value() : Answers.inMessage(turn.lastMessage(), masker::mask);
    }

    /** What makes the run fail whatever the agent says of itself. */
    Optional<RunError> breach() {
        if (flooded) {
            return Optional.of(ErrorCode.HARNESS_FAILED.error(
                    "The agent made over %d requests without waiting for the replies. See its stdout in the journal."
                            .formatted(MAX_UNANSWERED)));
        }
        return trespass == null ? Optional.empty() : trespass.error();
    }

    Optional<Pulse.Alarm> alarm(Instant promptedAt) {
        return pulse.alarm(!docket.open().isEmpty(), promptedAt);
    }

    Harness harness() {
        return harness;
    }

    SessionTrace session() {
        return session;
    }

    Dialogue dialogue() {
        return dialogue;
    }

    Docket docket() {
        return docket;
    }
}
