package dev.reins.cli.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.reins.schemas.Field;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration's {@code release.scan}: for each kind of finding, the least severity that blocks. */
public record ScanRules(
        String program, Severity vulnerabilities, Severity configuration, Severity secrets, List<Waiver> exceptions) {
    public enum Severity {
        UNKNOWN,
        LOW,
        MEDIUM,
        HIGH,
        CRITICAL
    }

    /**
     * @param name the package with the vulnerabilities
     * @param rule in its place, Trivy's id for a kind of secret or of misconfiguration
     * @param expires the first day, in UTC, on which it no longer holds
     */
    public record Waiver(
            @JsonProperty("package") @Nullable String name,
            @Nullable String rule,
            String path,
            String reason,
            String expires) {
        boolean covers(Finding finding) {
            return finding.subject().equals(finding.kind() == Finding.Kind.VULNERABILITY ? name : rule)
                    && finding.path().equals(Finding.relative(path));
        }

        boolean holdsOn(LocalDate day) {
            return day.isBefore(LocalDate.parse(expires));
        }

        private void check(String field) {
            if ((name == null) == (rule == null)) {
                throw Field.invalid(field, "must have either `package` or `rule`");
            } else if (Field.present(field + ".reason", reason).isBlank()) {
                throw Field.invalid(field + ".reason", "is empty. Say why the finding does no harm");
            }
            String subject = name != null ? name : requireNonNull(rule);
            if (subject.matches("(?i)(CVE|GHSA|DSA|DLA)-.*")) {
                throw Field.invalid(field, "names a vulnerability. Name the package that has it");
            } else if (Stream.of(subject, Field.present(field + ".path", path))
                    .anyMatch(text -> text.isBlank() || text.contains("*"))) {
                throw Field.invalid(field, "must name one thing at one path, with no wildcard");
            }
            try {
                var _ = LocalDate.parse(Field.present(field + ".expires", expires));
            } catch (DateTimeParseException _) {
                throw Field.invalid(field + ".expires", "must be a date, as YYYY-MM-DD");
            }
        }
    }

    public ScanRules {
        program = requireNonNullElse(program, "trivy");
        vulnerabilities = requireNonNullElse(vulnerabilities, Severity.MEDIUM);
        configuration = requireNonNullElse(configuration, Severity.MEDIUM);
        secrets = requireNonNullElse(secrets, Severity.HIGH);
    }

    /** @param noted what is as severe as that which blocks, but has no fix or has an exception */
    record Verdict(List<String> blocking, List<String> noted) {}

    Verdict judge(List<Finding> findings, LocalDate today) {
        List<String> blocking = new ArrayList<>();
        List<String> noted = new ArrayList<>();
        for (Finding finding :
                findings.stream().filter(this::isSevere).distinct().toList()) {
            Optional<Waiver> waiver =
                    exceptions.stream().filter(it -> it.covers(finding)).max(Comparator.comparing(Waiver::expires));
            if (!finding.fixable()) {
                noted.add(finding + ": no fix yet");
            } else if (waiver.isEmpty()) {
                blocking.add(finding.toString());
            } else if (waiver.get().holdsOn(today)) {
                noted.add(
                        "%s: excepted until %s".formatted(finding, waiver.get().expires()));
            } else {
                blocking.add("%s: its exception expired on %s"
                        .formatted(finding, waiver.get().expires()));
            }
        }
        return new Verdict(blocking, noted);
    }

    private boolean isSevere(Finding finding) {
        Severity least = switch (finding.kind()) {
            case VULNERABILITY -> vulnerabilities;
            case MISCONFIGURATION -> configuration;
            case SECRET -> secrets;
        };
        return finding.severity().compareTo(least) >= 0;
    }

    void check() {
        for (int i = 0; i < exceptions.size(); i++) {
            exceptions.get(i).check("release.scan.exceptions[%d]".formatted(i));
        }
    }
}
