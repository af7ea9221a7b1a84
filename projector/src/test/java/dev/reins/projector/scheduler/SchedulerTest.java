package dev.reins.projector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.projector.Admission;
import dev.reins.projector.Samples;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Spell;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final Profile FIRST = Samples.launcher("first", "first-1", "here", 1);
    private static final Profile NEIGHBOUR = Samples.launcher("neighbour", "neighbour-1", "here", 1);
    private static final Profile STRANGER = Samples.launcher("stranger", "stranger-1", "there", 1);

    private final MemoryLedger ledger = new MemoryLedger();
    private Scheduler scheduler = ledger.restore();
    private Instant now = Instant.EPOCH;
    private long order;

    @Test
    void anIdIsAdmittedOnceAndForOneRequest() {
        submit("a", "");
        submit("a", ", 'pool': 'default'");
        beat(FIRST);
        submit("a", "");
        finish(FIRST, "a", 1);
        submit("a", "");

        assertRefused(ErrorCode.CONFLICT, () -> submit("a", ", 'priority': 1"));
        assertThat(ledger.admissions).hasSize(1);
        assertThat(owners()).isEmpty();
    }

    @Test
    void anErasureWaitsForTheLauncherAndTheIdStaysTaken() {
        assertRefused(ErrorCode.NOT_FOUND, () -> command(Command.Op.ERASE, "a"));
        submit("a", "");
        assertRefused(ErrorCode.RUN_NOT_FINISHED, () -> command(Command.Op.ERASE, "a"));
        beat(FIRST);
        command(Command.Op.ERASE, "a");
        assertThat(ledger.admissions).hasSize(1);

        finish(FIRST, "a", 1);

        assertThat(ledger.admissions).last().isInstanceOf(Admission.Erased.class);
        assertRefused(ErrorCode.RUN_ERASED, () -> submit("a", ""));
    }

    @Test
    void slotsGoByPriorityThenArrivalAlsoAfterARestore() {
        submit("low", ", 'priority': -2147483648");
        submit("early", ", 'sandbox': {'provider': 'local'}");
        submit("late", "");
        submit("high", ", 'priority': 1");
        submit("elsewhere", ", 'priority': 9, 'pool': 'other'");

        for (String next : List.of("high", "early", "late", "low")) {
            scheduler = ledger.restore();
            beat(FIRST);
            assertThat(owners()).containsOnlyKeys(next);
            finish(FIRST, next, 1);
        }
        assertThat(owners()).isEmpty();
    }

    @Test
    void theFirstAnswerToAnApprovalStandsAndOutlivesTheOwner() {
        beat(FIRST);
        scheduler.onCommand(
                Command.checked(Command.document(Samples.submitAgent("a", ", 'policy': {'default': 'ask'}"))),
                order++,
                now);
        Runnable deny = () -> scheduler.onCommand(Command.approve("id", RunKey.of("a"), "ap-1", false), order++, now);
        deny.run();
        deny.run();
        beat(Samples.launcher("first", "first-2", "here", 1));

        assertRefused(
                ErrorCode.CONFLICT,
                () -> scheduler.onCommand(Command.approve("id", RunKey.of("a"), "ap-1", true), order++, now));
        assertThat(ledger.assignments.get("a").answers()).containsExactly(new Assignment.Answer("ap-1", false));
        finish(FIRST, "a", 2);
        assertRefused(ErrorCode.NOT_FOUND, deny);
    }

    @Test
    void aProviderThatThePoolLacksIsRefused() {
        beat(FIRST);
        assertRefused(ErrorCode.UNSUPPORTED, () -> submit("a", ", 'sandbox': {'provider': 'docker'}"));
    }

    @Test
    void aRunThatEndedInTheQueueIsNeverAssigned() {
        submit("cancelled", "");
        submit("overdue", ", 'limits': {'queueSeconds': 5}");
        command(Command.Op.CANCEL, "cancelled");
        tick(4);
        assertThat(ledger.admissions).hasSize(3);
        tick(1);
        beat(FIRST);

        assertThat(ledger.admissions)
                .last()
                .isInstanceOfSatisfying(
                        Admission.EndedInQueue.class,
                        ended -> assertThat(ended.outcome().error().code()).isEqualTo("queue_timeout"));
        assertThat(owners()).isEmpty();
    }

    @Test
    void aRestartOrAFailedSendGetsOneNewEpochAndKeepsTheCancel() {
        beat(FIRST);
        submit("a", "");
        command(Command.Op.CANCEL, "a");
        Profile restarted = Samples.launcher("first", "first-2", "here", 1);
        beat(restarted);
        beat(restarted);
        assertThat(owners()).containsEntry("a", "first-2@2");

        var released = Samples.heartbeat(restarted, List.of(), List.of(new Spell(RunKey.of("a"), 2)));
        scheduler.onHeartbeat(released);
        scheduler.onHeartbeat(released);

        assertThat(owners()).containsEntry("a", "first-2@3");
        assertThat(ledger.assignments.get("a").cancelled()).isTrue();
    }

    @Test
    void aLostLeaseMovesTheRunToItsHostAndTheOldOwnerIsIgnored() {
        beat(FIRST);
        submit("a", "");
        tick(Member.LEASE_TICKS - 1, STRANGER, NEIGHBOUR);
        assertThat(owners()).containsEntry("a", "first-1@1");

        tick(1, STRANGER, NEIGHBOUR);
        finish(FIRST, "a", 1);

        assertThat(owners()).containsEntry("a", "neighbour-1@2");
    }

    @Test
    void anotherHostGetsTheRunOnlyOnceItsLauncherIsGivenUp() {
        beat(FIRST);
        submit("a", "");
        tick(Member.RETURN_TICKS - 1, STRANGER);
        assertThat(owners()).containsEntry("a", "first-1@1");
        tick(1, STRANGER);
        assertThat(owners()).containsEntry("a", "stranger-1@2");
    }

    @Test
    void aRestoreDoesNotBringADeadLauncherBack() {
        beat(FIRST);
        tick(Member.LEASE_TICKS);
        scheduler = ledger.restore();

        submit("a", "");
        beat(STRANGER);

        assertThat(owners()).containsEntry("a", "stranger-1@1");
    }

    private void submit(String runId, String fields) {
        scheduler.onCommand(Command.checked(Command.document(Samples.submit(runId, fields))), order++, now);
    }

    private void command(Command.Op op, String runId) {
        scheduler.onCommand(Command.about(op, "id", RunKey.of(runId)), order++, now);
    }

    private void beat(Profile launcher) {
        scheduler.onHeartbeat(Samples.heartbeat(launcher, List.of(), List.of()));
    }

    private void finish(Profile launcher, String runId, long epoch) {
        scheduler.onHeartbeat(Samples.heartbeat(launcher, List.of(new Spell(RunKey.of(runId), epoch)), List.of()));
    }

    private void tick(int seconds, Profile... living) {
        for (int i = 0; i < seconds; i++) {
            List.of(living).forEach(this::beat);
            now = now.plusSeconds(1);
            scheduler.onTick(now);
        }
    }

    /** Each assigned run's boot id and epoch. */
    private Map<String, String> owners() {
        Map<String, String> owners = new HashMap<>();
        ledger.assignments.forEach((runId, it) -> owners.put(runId, it.bootId() + "@" + it.epoch()));
        return owners;
    }

    private static void assertRefused(ErrorCode code, Runnable command) {
        assertThatThrownBy(command::run)
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
