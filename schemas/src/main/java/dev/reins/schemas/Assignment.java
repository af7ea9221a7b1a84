package dev.reins.schemas;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A value of the assignments topic: who owns a run, and what is wanted of it. A tombstone follows once the owner has
 * reported the run finished.
 *
 * @param bootId the owning launcher's present life
 * @param answers the latest answers to approvals, oldest first
 */
public record Assignment(
        String bootId, long epoch, String provider, RunRequest request, boolean cancelled, List<Answer> answers) {
    /** Far more than a run has approvals open. */
    private static final int MAX_ANSWERS = 64;

    public record Answer(String approvalId, boolean allow) {}

    public static Assignment first(String bootId, String provider, RunRequest request) {
        return new Assignment(bootId, 1, provider, request, false, List.of());
    }

    public Assignment nextEpoch(String ownerBootId) {
        return new Assignment(ownerBootId, epoch + 1, provider, request, cancelled, answers);
    }

    public Assignment asCancelled() {
        return new Assignment(bootId, epoch, provider, request, true, answers);
    }

    public Assignment with(Answer answer) {
        List<Answer> latest = Stream.concat(
                        answers.stream().skip(answers.size() < MAX_ANSWERS ? 0 : 1), Stream.of(answer))
                .toList();
        return new Assignment(bootId, epoch, provider, request, cancelled, latest);
    }

    public Optional<Boolean> answerTo(String approvalId) {
        return answers.stream()
                .filter(answer -> answer.approvalId().equals(approvalId))
                .map(Answer::allow)
                .findFirst();
    }
}
