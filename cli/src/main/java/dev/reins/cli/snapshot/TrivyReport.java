package dev.reins.cli.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@code trivy --format json} wrote.
 *
 * @param layers of the image that was scanned, if it was one
 */
record TrivyReport(List<String> layers, List<Finding> findings) {
    private static final int SCHEMA_VERSION = 2;

    /** Stands for the path of the distribution's packages, whose target is the image's own changing name. */
    private static final String OS_PATH = "os";

    static TrivyReport of(JsonNode report) throws IOException {
        if (report.path("SchemaVersion").asInt() != SCHEMA_VERSION) {
            throw new IOException(
                    "The scan's report is not in version %d of Trivy's JSON format. Check release.scan.program."
                            .formatted(SCHEMA_VERSION));
        }
        List<Finding> findings = new ArrayList<>();
        for (JsonNode result : report.path("Results")) {
            String target = result.path("Class").asText().equals("os-pkgs")
                    ? OS_PATH
                    : Finding.relative(result.path("Target").asText());
            for (JsonNode found : result.path("Vulnerabilities")) {
                String fix = found.path("FixedVersion").asText("");
                findings.add(new Finding(
                        Finding.Kind.VULNERABILITY,
                        severity(found),
                        found.path("PkgName").asText(),
                        Finding.relative(found.path("PkgPath").asText(target)),
                        found.path("VulnerabilityID").asText() + (fix.isEmpty() ? "" : ", fixed in " + fix),
                        !fix.isEmpty()));
            }
            for (JsonNode found : result.path("Misconfigurations")) {
                if (!found.path("Status").asText().equals("PASS")) {
                    findings.add(byRule(Finding.Kind.MISCONFIGURATION, found, "ID", target));
                }
            }
            for (JsonNode found : result.path("Secrets")) {
                findings.add(byRule(Finding.Kind.SECRET, found, "RuleID", target));
            }
        }
        return new TrivyReport(
                report.at("/Metadata/DiffIDs")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList(),
                findings);
    }

    private static Finding byRule(Finding.Kind kind, JsonNode found, String idField, String path) throws IOException {
        return new Finding(
                kind,
                severity(found),
                found.path(idField).asText(),
                path,
                found.path("Title").asText(),
                true);
    }

    private static ScanRules.Severity severity(JsonNode found) throws IOException {
        String word = found.path("Severity").asText("UNKNOWN");
        try {
            return ScanRules.Severity.valueOf(word);
        } catch (IllegalArgumentException _) {
            throw new IOException(
                    "The scan's report has the severity '%s', which is not one of Trivy's.".formatted(word));
        }
    }
}
