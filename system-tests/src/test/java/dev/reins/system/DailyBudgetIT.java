package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class DailyBudgetIT {
    @Test
    void aFailedRunsCostHoldsTheNextOneBack() throws Exception {
        Reins.install("codex");
        try (Reins reins = new Reins("daily-budget").config("""
                        models: { codex: { prices: { inputPerMillion: 1000, outputPerMillion: 10000 } } }
                        tenants: { default: { dailyUsd: 0.5 } }
                        limits: { default: { maxCostUsd: 0.4 }, max: { maxCostUsd: 20 } }
                        """).start()) {
            Api api = reins.api();
            Request looping = Request.codex("RUN: true\n".repeat(9)).with("concurrencyKey", "one");
            Request next = Request.shell("true").with("concurrencyKey", "one");
            assertThat(api.post("/v1/runs", looping.with("limits.maxCostUsd", 21))
                            .problem(400, "invalid_request"))
                    .contains("limits.max.maxCostUsd");
            assertThat(api.post("/v1/runs", looping.with("harness", "grok")).problem(400, "unsupported"))
                    .contains("models.grok.prices");
            Instant before = Instant.now();

            List.of(looping, next).forEach(api::submit);

            assertThat(api.awaitEnd(looping.id()).at("/error/code").asText()).isEqualTo("budget_exceeded");
            api.post("/v1/runs", looping).expect(200);
            // Midnight would rightly let it start.
            Reins.eventually()
                    .until(() -> api.show(next.id()).path("detail").asText().contains("has spent its dailyUsd of 0.5")
                            || Instant.now().truncatedTo(ChronoUnit.DAYS).isAfter(before));
        }
    }
}
