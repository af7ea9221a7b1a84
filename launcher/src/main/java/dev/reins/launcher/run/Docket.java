package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Signal;
import dev.reins.schemas.Approval;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.StatusChange;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;

/** The commands that an agent has asked to run, and what became of each, as a fold. */
final class Docket {
    private static final int MAX_LATEST_CALLS = 64;

    private final SequencedMap<String, Signal.ToolStarted> latestCalls = new LinkedHashMap<>();
    private final SequencedMap<String, Signal.Asked> requests = new LinkedHashMap<>();
    private final SequencedMap<String, Ruling> open = new LinkedHashMap<>();
    private final Map<String, Boolean> decided = new HashMap<>();
    private final Set<String> approvalIds = new HashSet<>();
    private List<Approval> announced = List.of();

    /** A request on the agent's stdout, which the entry of this number completed. */
    void onRequest(long seq, Signal.Asked request) {
        requests.put("line-" + seq, request.text().isEmpty() ? completed(request) : request);
    }

    void onCall(Signal.ToolStarted call) {
        latestCalls.put(call.id(), call);
        if (latestCalls.size() > MAX_LATEST_CALLS) {
            latestCalls.pollFirstEntry();
        }
    }

    /** A request may name only a call that was announced before. Whatever is not known to be otherwise is a command. */
    private Signal.Asked completed(Signal.Asked request) {
        Signal.ToolStarted call = latestCalls.get(request.toolCallId());
        if (call != null && call.name().equals("shell")) {
            return new Signal.Asked(
                    request.line(), call.id(), call.arguments().path("command").asText(), true);
        }
        return call == null || request.isCommand()
                ? new Signal.Asked(request.line(), request.toolCallId(), "", true)
                : new Signal.Asked(request.line(), call.id(), call.name(), false);
    }

    int unsettled() {
        return requests.size();
    }

    /** Returns the cue to reply to, if the ruling settles a request on stdout. */
    Optional<Signal.Cue> onRuling(Ruling ruling) {
        if (ruling.decision() == Ruling.Decision.ASK) {
            open.put(ruling.question(), ruling);
            approvalIds.add(requireNonNull(ruling.approvalId()));
            return Optional.empty();
        }
        boolean allowed = ruling.decision() == Ruling.Decision.ALLOW;
        open.remove(ruling.question());
        decided.put(ruling.question(), allowed);
        return Optional.ofNullable(requests.remove(ruling.question()))
                .map(request -> new Signal.Cue(request.line(), null, allowed));
    }

    void onStatus(StatusChange change) {
        announced = change.approvals();
    }

    /** The requests on stdout that are not settled, by question. */
    SequencedMap<String, Signal.Asked> requests() {
        return new LinkedHashMap<>(requests);
    }

    boolean isNew(String question) {
        return !open.containsKey(question) && !decided.containsKey(question);
    }

    boolean hasAskedFor(String approvalId) {
        return approvalIds.contains(approvalId);
    }

    Optional<Boolean> decision(String question) {
        return Optional.ofNullable(decided.get(question));
    }

    List<Ruling> open() {
        return List.copyOf(open.values());
    }

    /** The status to journal, if the open approvals are not those that the last one named. */
    Optional<StatusChange> news() {
        List<Approval> approvals = open.values().stream()
                .map(ruling -> new Approval(requireNonNull(ruling.approvalId()), ruling.command()))
                .toList();
        return approvals.equals(announced) ? Optional.empty() : Optional.of(StatusChange.waitingFor(approvals));
    }
}
