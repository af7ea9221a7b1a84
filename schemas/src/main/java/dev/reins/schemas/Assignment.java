package dev.reins.schemas;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value of the assignments topic: who owns a run, and what is wanted of it. A tombstone follows once the owner has
 * reported the run finished.
 *
 * @param bootId the owning launcher's present life
 * @param answers the latest answers to approvals, oldest first
 */
public record Assignment(
        String bootId,
        long epoch,
        Reach reach,
        String provider,
        RunRequest request,
        Lineage lineage,
        boolean cancelled,
        List<Answer> answers) {
    /** Far more than a run has approvals open. */
    private static final int MAX_ANSWERS = 64;

    /** Whether the owner can get at the run's sandbox. */
    public enum Reach {
        HERE,
        /** It only stands in: it says so in the journal, and waits for a launcher that can. */
        AWAY,
        /** It is to write the verdict. */
        GIVEN_UP
    }

    /**
     * A run's place in its thread.
     *
     * @param turn from 1; 0 for a run with no thread
     * @param heritage absent on the first turn, and if the thread's sandbox has been lost, spoilt or has expired
     */
    public record Lineage(int turn, @Nullable Heritage heritage) {
        public static final Lineage NONE = new Lineage(0, null);
    }

    public record Answer(String approvalId, boolean allow) {}

    public static Assignment first(String bootId, String provider, RunRequest request, Lineage lineage) {
        return new Assignment(bootId, 1, Reach.HERE, provider, request, lineage, false, List.of());
    }

    public Assignment nextEpoch(String ownerBootId, Reach ownerReach) {
        return new Assignment(ownerBootId, epoch + 1, ownerReach, provider, request, lineage, cancelled, answers);
    }

    public Assignment asCancelled() {
        return new Assignment(bootId, epoch, reach, provider, request, lineage, true, answers);
    }

    public Assignment with(Answer answer) {
        List<Answer> latest = Stream.concat(
                        answers.stream().skip(answers.size() < MAX_ANSWERS ? 0 : 1), Stream.of(answer))
                .toList();
        return new Assignment(bootId, epoch, reach, provider, request, lineage, cancelled, latest);
    }

    public Optional<Boolean> answerTo(String approvalId) {
        return answers.stream()
                .filter(answer -> answer.approvalId().equals(approvalId))
                .map(Answer::allow)
                .findFirst();
    }
}
