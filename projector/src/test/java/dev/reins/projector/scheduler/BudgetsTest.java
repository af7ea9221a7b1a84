package dev.reins.projector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.projector.Admission;
import dev.reins.projector.Samples;
import dev.reins.schemas.Command;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunRequest.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BudgetsTest {
    /** It has prices for codex, and only counts the tokens of grok. */
    private static final Profile LAUNCHER = read("""
            {'launcherId': 'one', 'bootId': 'one-1', 'hostId': 'here', 'pool': 'default', 'slots': 9, 'providers': ['local'],
             'offers': {'local': {'isolates': true, 'scriptedModel': true, 'metered': ['codex', 'grok'], 'priced': ['codex']}}}
            """, Profile.class);

    private final MemoryLedger ledger = new MemoryLedger();
    private Scheduler scheduler;
    private final Instant now = Instant.parse("2027-01-04T23:00:00Z");
    private long order;

    @Test
    void aSpentBudgetHoldsItsTenantAloneUntilMidnightThroughRestartsAndErasures() {
        start("{}");
        submit("acme/a", "codex", "{}");
        submit("acme/b", "codex", "{}");
        report("acme/a", 1, 0.7);
        report("acme/b", 1, 0.1);
        scheduler.onCommand(Command.about(Command.Op.ERASE, "id", RunKey.parse("acme/a")), order++, now);
        start("{}");
        submit("acme/held", "codex", "{}");
        submit("other/free", "codex", "{}");

        assertThat(ledger.assignments).containsOnlyKeys("free");
        assertThat(ledger.admissions.toString())
                .contains("Waiting until 2027-01-05 00:00 UTC, because tenant acme has spent its dailyUsd of 0.8");
        scheduler.onTick(now.plusSeconds(3599));
        assertThat(ledger.assignments).doesNotContainKey("held");
        scheduler.onTick(now.plusSeconds(3600));
        assertThat(ledger.assignments).containsKey("held");
    }

    @Test
    void aRunCountsOnceWhoeverReportsItAndHowOften() {
        start("{}");
        submit("acme/a", "codex", "{}");
        beat(new Report(RunKey.parse("acme/a"), 1, LauncherMessage.Outcome.RELEASED, null));
        report("acme/a", 1, 0.5);
        report("acme/a", 2, 0.5);
        report("acme/a", 2, 0.5);
        submit("acme/b", "codex", "{}");
        assertThat(ledger.assignments).containsOnlyKeys("b");

        report("acme/b", 1, 0.3);
        submit("acme/c", "codex", "{}");
        assertThat(ledger.assignments).isEmpty();
    }

    @Test
    void theCapsOfRunsUnderWayAreSetAsideUntilTheyEnd() {
        start("{'default': {'maxCostUsd': 0.4}}");
        Stream.of("acme/a", "acme/b", "acme/c").forEach(run -> submit(run, "codex", "{}"));
        start("{}");

        assertThat(ledger.assignments).containsOnlyKeys("a", "b");
        assertThat(ledger.admissions.toString()).contains("Waiting until a run of tenant acme ends");
        report("acme/a", 1, 0.1);
        assertThat(ledger.assignments).containsOnlyKeys("b", "c");
    }

    @Test
    void aRunWhoseCostCannotBeKnownIsRefusedOrIfItWasQueuedFails() {
        configure("{}");
        submit("acme/early", "grok", "{}");
        beat();

        assertThat(ledger.admissions.getLast())
                .isInstanceOf(Admission.EndedInQueue.class)
                .asString()
                .contains("models.grok.prices");
        assertThatThrownBy(() -> submit("acme/a", "grok", "{}")).hasMessageContaining("models.grok.prices");
        assertThatThrownBy(() -> submit("acme/a", "acp", "{}")).hasMessageContaining("key holder");
        submit("acme/plain", "exec", "{}");
        submit("other/b", "grok", "{}");
        assertThat(ledger.assignments).containsOnlyKeys("plain", "b");
    }

    @Test
    void defaultsAndMaximaFillWhatIsLeftOutAndARepeatIsStillTheSameRun() {
        start("""
                {'default': {'timeoutSeconds': 60, 'startupSeconds': 5, 'maxTokens': 1000},
                 'max': {'timeoutSeconds': 90, 'idleSeconds': 1000, 'setupSeconds': 30, 'maxCostUsd': 20}}""");
        submit("other/a", "codex", "{'timeoutSeconds': 90}");
        submit("other/plain", "exec", "{}");

        assertThat(ledger.assignments.get("a").request().limits())
                .isEqualTo(new Limits(90, null, 5, 30, null, 1000L, 20.0));
        assertThat(ledger.assignments.get("plain").request().limits())
                .isEqualTo(new Limits(60, 1000, null, 30, null, null, null));
        assertThatThrownBy(() -> submit("other/b", "codex", "{'maxCostUsd': 20.5}"))
                .hasMessageContaining("`limits.maxCostUsd` must be at most 20");
        assertThatThrownBy(() -> submit("other/b", "grok", "{}"))
                .hasMessageContainingAll("configuration's `limits`", "no prices for grok");

        start("{'max': {'timeoutSeconds': 1}}");
        int announced = ledger.admissions.size();
        submit("other/a", "codex", "{'timeoutSeconds': 90}");
        assertThat(ledger.admissions).hasSize(announced);
    }

    @Test
    void rulesThatMakeNoSenseAreRefused() {
        assertThatThrownBy(read("{'default': {'maxTokens': 2}, 'max': {'maxTokens': 1}}", LimitRules.class)::check)
                .hasMessageContaining("limits.default.maxTokens");
        assertThatThrownBy(read("{'max': {'idleSeconds': 0}}", LimitRules.class)::check)
                .hasMessageContaining("limits.max.idleSeconds");
    }

    private void start(String limits) {
        configure(limits);
        beat();
    }

    private void configure(String limits) {
        ledger.settings = new SchedulerSettings(
                Map.of(), Map.of("acme", 0.8), read(limits, LimitRules.class), Duration.ofDays(1), null);
        scheduler = ledger.restore();
    }

    private void submit(String key, String harness, String limits) {
        RunKey run = RunKey.parse(key);
        RunRequest request = read(
                "{'runId': '%s', 'harness': '%s', 'command': ['x'], 'prompt': 'hi', 'limits': %s}"
                        .formatted(run.runId(), harness, limits),
                RunRequest.class);
        scheduler.onCommand(Command.submit("id", run.tenant(), request), order++, now);
    }

    private void report(String key, long epoch, double costUsd) {
        beat(new Report(RunKey.parse(key), epoch, LauncherMessage.Outcome.FINISHED, null, false, costUsd));
    }

    private void beat(Report... reports) {
        scheduler.onHeartbeat(Samples.heartbeat(LAUNCHER, reports), now);
    }

    private static <T> T read(String singleQuoted, Class<T> type) {
        return Json.read(Samples.json(singleQuoted), type);
    }
}
