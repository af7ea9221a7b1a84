package dev.reins.projector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.projector.Admission;
import dev.reins.projector.Samples;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Outcome;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.time.Duration;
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
    void ticksRestOnlyWhileThereIsNoRunAndNoLateHeartbeat() {
        submit("a", "");
        assertThat(scheduler.needsTick(now)).as("queued").isTrue();
        beat(FIRST);
        assertThat(scheduler.needsTick(now)).as("assigned").isTrue();
        finish(FIRST, "a", 1);
        assertThat(scheduler.needsTick(now.plusSeconds(1))).as("idle").isFalse();
        assertThat(ledger.restore().needsTick(now)).as("not yet heard from").isTrue();

        tick(1 + Member.LEASE_TICKS);
        assertThat(scheduler.needsTick(now)).as("with the launcher gone").isFalse();
        submit("b", "");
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

        var released = Samples.heartbeat(restarted, new Report(RunKey.of("a"), 2, Outcome.RELEASED, null));
        scheduler.onHeartbeat(released, now);
        scheduler.onHeartbeat(released, now);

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
    void anotherHostStandsInUntilTheRunsOwnReturnsOrIsGivenUp() {
        beat(FIRST);
        submit("a", "");
        tick(Member.LEASE_TICKS, STRANGER);
        submit("b", "");
        assertThat(owners()).containsEntry("a", "stranger-1@2").containsEntry("b", "stranger-1@1");
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.AWAY);

        tick(1, STRANGER, NEIGHBOUR);
        assertThat(owners()).containsEntry("a", "neighbour-1@3");
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.HERE);

        tick(Member.LEASE_TICKS + Fleet.RETURN_TICKS, STRANGER);
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.GIVEN_UP);
    }

    @Test
    void aRunThatNeverGotASandboxMovesToAnotherHost() {
        beat(FIRST);
        submit("a", "");
        tick(Member.LEASE_TICKS, STRANGER);

        scheduler.onHeartbeat(Samples.heartbeat(STRANGER, new Report(RunKey.of("a"), 2, Outcome.UNPLACED, null)), now);

        assertThat(owners()).containsEntry("a", "stranger-1@3");
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.HERE);
    }

    @Test
    void aThreadWaitsForItsHostAndSaysSoUntilItExpires() {
        var heritage = Samples.heritage("name", "place");
        beat(FIRST);
        submit("a", ", 'threadId': 't'");
        submit("b", ", 'threadId': 't'");
        assertThat(((Admission.Admitted) ledger.admissions.getLast()).whyWaiting())
                .contains("thread t");
        scheduler.onHeartbeat(
                new LauncherMessage.Heartbeat(
                        FIRST, List.of(new Report(RunKey.of("a"), 1, Outcome.FINISHED, heritage)), true),
                now);
        tick(2, STRANGER);
        assertThat(owners()).isEmpty();
        assertThat(((Admission.Waiting) ledger.admissions.getLast()).why()).contains("host of the thread");

        beat(NEIGHBOUR);
        assertThat(ledger.assignments.get("b").lineage()).isEqualTo(new Assignment.Lineage(2, heritage));
        scheduler.onHeartbeat(
                Samples.heartbeat(NEIGHBOUR, new Report(RunKey.of("b"), 1, Outcome.FINISHED, heritage)), now);
        scheduler = ledger.restore();
        now = now.plus(ledger.settings.threadExpiry());
        tick(1, STRANGER);
        submit("c", ", 'threadId': 't'");
        assertThat(ledger.assignments.get("c").lineage()).isEqualTo(new Assignment.Lineage(3, null));
    }

    @Test
    void aRunAtASiteMovesToItsOwnHostOrElseToAnyThatHasTheSite() {
        Profile near = Samples.remoteLauncher("near", "near-1", "here", 1, "cloud");
        Profile far = Samples.remoteLauncher("far", "far-1", "there", 2, "cloud");
        Profile otherAccount = Samples.remoteLauncher("other", "other-1", "here", 9, "another");
        beat(Samples.remoteLauncher("first", "first-1", "here", 1, "cloud"));
        submit("a", "");
        scheduler = ledger.restore();
        tick(Member.LEASE_TICKS, near, far, otherAccount, NEIGHBOUR);
        assertThat(owners()).containsEntry("a", "near-1@2");

        tick(Member.LEASE_TICKS, otherAccount, NEIGHBOUR);
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.AWAY);

        tick(1, far, otherAccount, NEIGHBOUR);
        assertThat(owners()).containsEntry("a", "far-1@4");
        assertThat(ledger.assignments.get("a").reach()).isEqualTo(Assignment.Reach.HERE);
    }

    @Test
    void aThreadAtASiteGoesOnFromAnyHostThatHasTheSite() {
        Profile first = Samples.remoteLauncher("first", "first-1", "here", 1, "cloud");
        beat(first);
        submit("a", ", 'threadId': 't'");
        submit("b", ", 'threadId': 't'");
        var report = new Report(RunKey.of("a"), 1, Outcome.FINISHED, Samples.heritage("name", "place"));
        scheduler.onHeartbeat(new LauncherMessage.Heartbeat(first, List.of(report), true), now);
        scheduler = ledger.restore();
        tick(2, Samples.remoteLauncher("other", "other-1", "here", 1, "another"));
        assertThat(((Admission.Waiting) ledger.admissions.getLast()).why()).contains("account that has the thread");

        beat(Samples.remoteLauncher("far", "far-1", "there", 1, "cloud"));
        assertThat(owners()).containsEntry("b", "far-1@1");
    }

    @Test
    void retentionErasesFinishedRunsOnly() {
        ledger.settings =
                new SchedulerSettings(Map.of(), Map.of(), LimitRules.NONE, Duration.ofDays(1), Duration.ofSeconds(2));
        beat(FIRST);
        submit("old", "");
        finish(FIRST, "old", 1);
        submit("live", "");
        scheduler = ledger.restore();

        tick(2, FIRST);
        submit("old", "");
        tick(1, FIRST);

        assertRefused(ErrorCode.RUN_ERASED, () -> submit("old", ""));
        assertThat(ledger.admissions)
                .filteredOn(Admission.Erased.class::isInstance)
                .hasSize(1);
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

    @Test
    void whatAProviderCannotHonourIsRefusedWithOneThatCan() {
        beat(Json.read(Samples.json("""
        {'launcherId': 'a', 'bootId': 'a-1', 'hostId': 'here', 'pool': 'default', 'slots': 9,
         'providers': ['bare', 'cloud'],
         'offers': {'bare': {'scriptedModel': true},
                    'cloud': {'isolates': true, 'images': true, 'namedSnapshots': true, 'packages': true}}}"""), Profile.class));

        Map.of(
                        "'workspace': {'packages': ['jq']}",
                                "`workspace.packages` is not supported by the bare .* to cloud.",
                        "'sandbox': {'image': 'debian:13'}", "`sandbox.image` .* to cloud.",
                        "'sandbox': {'snapshot': 'medium'}", "`sandbox.snapshot` .* to cloud.",
                        "'sandbox': {'provider': 'cloud'}, 'model': 'scripted'", "`model: scripted` .* to bare.",
                        "'policy': {'readOnly': true}", "`policy.readOnly` .*")
                .forEach((fields, message) -> assertThatThrownBy(() -> submitAgent("a", ", " + fields))
                        .hasMessageMatching(message));
        submit("a", ", 'sandbox': {'provider': 'cloud', 'snapshot': 'medium'}, 'workspace': {'packages': ['jq']}");
        assertThat(owners()).containsOnlyKeys("a");
    }

    @Test
    void aLauncherThatStatesNoAbilitiesIsNotGivenFieldsThatItWouldOverlook() {
        beat(FIRST);

        assertRefused(ErrorCode.UNSUPPORTED, () -> submit("a", ", 'workspace': {'packages': ['jq']}"));
        submitAgent("a", ", 'model': 'scripted', 'policy': {'readOnly': true}");
        assertThat(owners()).containsOnlyKeys("a");
    }

    @Test
    void aTenantThatFillsTheQueueLeavesRoomForAnotherAndHasItsOwnBackAsRunsLeave() {
        RunRequest request =
                Command.checked(Command.document(Samples.submit("any", ""))).request();
        RunKey big = RunKey.of("big");
        ledger.save(big, new Ticket.Queued(big, "f", request, 256 << 20, order++, now.plusSeconds(60)));
        scheduler = ledger.restore();

        assertRefused(ErrorCode.QUEUE_FULL, () -> submit("a", ""));
        scheduler.onCommand(Command.submit("id", "other", request), order++, now);
        command(Command.Op.CANCEL, "big");
        submit("a", "");

        assertThat(ledger.admissions)
                .filteredOn(Admission.Admitted.class::isInstance)
                .hasSize(2);
    }

    private void submit(String runId, String fields) {
        scheduler.onCommand(Command.checked(Command.document(Samples.submit(runId, fields))), order++, now);
    }

    private void submitAgent(String runId, String fields) {
        scheduler.onCommand(Command.checked(Command.document(Samples.submitAgent(runId, fields))), order++, now);
    }

    private void command(Command.Op op, String runId) {
        scheduler.onCommand(Command.about(op, "id", RunKey.of(runId)), order++, now);
    }

    private void beat(Profile launcher) {
        scheduler.onHeartbeat(Samples.heartbeat(launcher), now);
    }

    private void finish(Profile launcher, String runId, long epoch) {
        scheduler.onHeartbeat(Samples.heartbeat(launcher, Samples.finished(RunKey.of(runId), epoch)), now);
    }

    private void tick(int seconds, Profile... living) {
        for (int i = 0; i < seconds; i++) {
            List.of(living).forEach(this::beat);
            now = now.plusSeconds(1);
            if (scheduler.needsTick(now)) {
                scheduler.onTick(now);
            }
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
