package dev.reins.projector.scheduler;

import java.math.BigDecimal;
import java.time.LocalDate;

/** What the runs of a tenant that ended on its latest day, in UTC, have cost. */
record Spend(String tenant, LocalDate day, BigDecimal usd) {}
