package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Signal;
import dev.reins.harnesses.policy.CommandPolicy;
import dev.reins.harnesses.policy.Gate;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers a running agent: its protocol's cues, and its questions about commands. Each answer is journaled first. */
final class Attendant {
    /** Further questions wait their turn. With the bound on a command, this keeps a status within one frame. */
    private static final int MAX_OPEN_APPROVALS = 8;

    private static final int MAX_AT_GATE = 256;
    private static final int MAX_COMMAND_CHARS = 8000;

    /** Names no id, so that any number of such answers make one warning. */
    private static final String STRAY_ANSWER =
            "An answer was ignored, as it named no approval of this run. Take the id from the run's `approvals`.";

    private final RunLog log;
    private final Job job;
    private final Wishes wishes;
    private final Masker masker;
    private final @Nullable CommandPolicy policy;
    private final Function<Signal.Cue, String> replies;
    private final @Nullable MeterWatch meter;
    private final Docket docket;
    private final Dialogue dialogue;
    /** What the policy says of each question from the gate that has had no answer. */
    private final Map<String, Ruling> atGate = new LinkedHashMap<>();

    private int sent;
    private Instant promptedAt = Instant.now();

    Attendant(
            RunLog log,
            Job job,
            Wishes wishes,
            Masker masker,
            @Nullable CommandPolicy policy,
            @Nullable MeterWatch meter,
            Function<Signal.Cue, String> replies) {
        this.meter = meter;
        this.log = log;
        this.job = job;
        this.wishes = wishes;
        this.masker = masker;
        this.policy = policy;
        this.replies = replies;
        docket = log.progress().agent().docket();
        dialogue = log.progress().agent().dialogue();
    }

    void onQuestion(Spool.Question question) {
        Ruling ruling = fit(Gate.rule(requireNonNull(policy), question.id(), question.body()));
        boolean turnedAway = atGate.size() >= MAX_AT_GATE && ruling.decision() == Ruling.Decision.ASK;
        atGate.put(question.id(), turnedAway ? ruling.answered(false) : ruling);
    }

    /** Gives at most one reply, so that a flood of cues cannot outrun the deadlines. Returns whether more is owed. */
    boolean attend() throws IOException {
        for (Ruling asked : docket.open()) {
            wishes.answerTo(requireNonNull(asked.approvalId())).ifPresent(allow -> log.ruling(asked.answered(allow)));
        }
        if (!wishes.answeredIds().allMatch(docket::hasAskedFor)
                && !log.progress().warnings().contains(STRAY_ANSWER)) {
            log.note(new Note.Warned(STRAY_ANSWER));
        }
        docket.requests().forEach((question, request) -> {
            if (docket.isNew(question)) {
                enter(fit(rule(question, request)));
            }
        });
        atGate.values().stream()
                .filter(ruling -> docket.isNew(ruling.question()))
                .forEach(this::enter);
        docket.news().ifPresent(log::status);
        answerGate();
        return reply();
    }

    boolean isMetered() {
        return meter != null;
    }

    Optional<RunError> overspending() throws IOException, InterruptedException {
        return meter == null ? Optional.empty() : meter.look(log);
    }

    /** When the agent was last spoken to or, at first, when this owner was about to start it. */
    Instant promptedAt() {
        return promptedAt;
    }

    private Ruling rule(String question, Signal.Asked request) {
        if (policy == null || !request.isCommand()) {
            return new Ruling(question, request.text(), Ruling.Decision.ALLOW, null);
        }
        return request.text().isBlank()
                ? new Ruling(question, Trespass.UNSEEN, Ruling.Decision.DENY, null)
                : new Ruling(question, request.text(), policy.decide(request.text()), null);
    }

    /** Makes it fit for the journal. Nobody can approve what they are shown only a part of. */
    private Ruling fit(Ruling ruling) {
        String command = masker.mask(ruling.command());
        boolean unshowable = command.length() > MAX_COMMAND_CHARS && ruling.decision() == Ruling.Decision.ASK;
        return new Ruling(
                ruling.question(),
                Text.cap(command, MAX_COMMAND_CHARS),
                unshowable ? Ruling.Decision.DENY : ruling.decision(),
                null);
    }

    private void enter(Ruling ruling) {
        if (ruling.decision() != Ruling.Decision.ASK) {
            log.ruling(ruling);
        } else if (docket.open().size() < MAX_OPEN_APPROVALS) {
            // Unguessable, so that a mistyped answer cannot fit a later command.
            String id = "ap-" + UUID.randomUUID().toString().substring(0, 8);
            log.ruling(new Ruling(ruling.question(), ruling.command(), Ruling.Decision.ASK, id));
        }
    }

    private void answerGate() throws IOException {
        for (String question : List.copyOf(atGate.keySet())) {
            Optional<Boolean> allowed = docket.decision(question);
            if (allowed.isPresent()) {
                log.confirm();
                job.answer(question, Gate.answer(allowed.get()));
                atGate.remove(question);
            }
        }
    }

    private boolean reply() throws IOException {
        if (sent == dialogue.replies()) {
            dialogue.next().ifPresent(cue -> log.input(line(cue), masker, dialogue.piecesOfNextReply()));
        }
        if (sent < dialogue.replies()) {
            log.confirm();
            sent = dialogue.replies();
            promptedAt = Instant.now();
            job.send(sent, line(dialogue.lastAnswered().orElseThrow()));
        }
        return dialogue.next().isPresent();
    }

    private byte[] line(Signal.Cue cue) {
        return (replies.apply(cue) + "\n").getBytes(UTF_8);
    }
}
