package dev.reins.projector.scheduler;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Offer;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each tenant has spent today, and what its runs under way may yet spend, against its {@code dailyUsd}. */
final class DailyBudgets {
    /** Keeps an infinite figure out of the sums. */
    private static final double MAX_USD = 1e12;

    private final Ledger ledger;
    private final Map<String, Double> dailyUsd;
    private final Map<String, Spend> spends = new HashMap<>();

    /** The caps of the runs under way. */
    private final Map<String, BigDecimal> reserved = new HashMap<>();

    private LocalDate today = LocalDate.EPOCH;

    DailyBudgets(Ledger ledger, Map<String, Double> dailyUsd, Collection<Spend> saved) {
        this.ledger = ledger;
        this.dailyUsd = dailyUsd;
        saved.forEach(spend -> spends.put(spend.tenant(), spend));
    }

    void setTime(Instant now) {
        today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    }

    boolean limits(String tenant) {
        return dailyUsd.containsKey(tenant);
    }

    void started(RunKey run, RunRequest request) {
        reserved.merge(run.tenant(), usd(request.limits().maxCostUsd()), BigDecimal::add);
    }

    /** Counts for every tenant, so that a budget that is set at noon knows of the morning. */
    void finished(RunKey run, RunRequest request, @Nullable Double costUsd) {
        String tenant = run.tenant();
        reserved.merge(tenant, usd(request.limits().maxCostUsd()).negate(), BigDecimal::add);
        if (usd(costUsd).signum() > 0) {
            Spend before = spendOf(tenant);
            var after = new Spend(tenant, before.day(), before.usd().add(usd(costUsd)));
            spends.put(tenant, after);
            ledger.saveSpend(after);
        }
    }

    boolean isUsedUp(String tenant) {
        return limits(tenant)
                && reaches(tenant, spendOf(tenant).usd().add(reserved.getOrDefault(tenant, BigDecimal.ZERO)));
    }

    /** Empty if the tenant may start a run. */
    Optional<String> whyHeld(String tenant) {
        if (!isUsedUp(tenant)) {
            return Optional.empty();
        }
        Spend spend = spendOf(tenant);
        String budget = usd(dailyUsd.get(tenant)).stripTrailingZeros().toPlainString();
        return Optional.of(
                reaches(tenant, spend.usd())
                        ? "Waiting until %s 00:00 UTC, because tenant %s has spent its dailyUsd of %s"
                                .formatted(spend.day().plusDays(1), tenant, budget)
                        : "Waiting until a run of tenant %s ends, because those under way may spend the rest of its dailyUsd of %s"
                                .formatted(tenant, budget));
    }

    /** Why the run could spend on this provider without being counted, if it could. */
    Optional<Refusal> whyUncounted(RunKey run, RunRequest request, String provider, Offer offer) {
        String harness = request.harness();
        if (!limits(run.tenant()) || request.isPlainProgram() || offer.priced().contains(harness)) {
            return Optional.empty();
        }
        String remedy;
        if (offer.metered().contains(harness)) {
            remedy = "Set models.%s.prices in the launcher's configuration".formatted(harness);
        } else {
            remedy =
                    "The model calls of %s on the %s provider do not pass through the key holder. Use a harness and a provider whose calls do"
                            .formatted(harness, provider);
        }
        return Optional.of(new Refusal(
                ErrorCode.UNSUPPORTED,
                "Tenant %s has a dailyUsd, and this run's cost could not be known. %s."
                        .formatted(run.tenant(), remedy)));
    }

    /** A clock that is set back begins no new day. */
    private Spend spendOf(String tenant) {
        Spend latest = spends.get(tenant);
        return latest == null || latest.day().isBefore(today) ? new Spend(tenant, today, BigDecimal.ZERO) : latest;
    }

    private boolean reaches(String tenant, BigDecimal usd) {
        return usd.compareTo(usd(dailyUsd.get(tenant))) >= 0;
    }

    private static BigDecimal usd(@Nullable Double amount) {
        return amount != null && amount > 0 ? BigDecimal.valueOf(Math.min(amount, MAX_USD)) : BigDecimal.ZERO;
    }
}
