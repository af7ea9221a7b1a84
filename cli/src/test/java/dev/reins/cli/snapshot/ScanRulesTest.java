package dev.reins.cli.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanRulesTest {
    private static final LocalDate TODAY = LocalDate.parse("2027-01-10");
    private static final String TWO_COPIES = """
            {"Target": "Node.js", "Class": "lang-pkgs", "Vulnerabilities": [
              {"PkgName": "ws", "PkgPath": "opt/a/package.json", "Severity": "HIGH", "FixedVersion": "9"},
              {"PkgName": "ws", "PkgPath": "opt/b/package.json", "Severity": "HIGH", "FixedVersion": "9"},
              {"PkgName": "tar", "PkgPath": "opt/a/package.json", "Severity": "HIGH", "FixedVersion": "9"}]}""";

    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Vulnerabilities   | "Severity": "MEDIUM", "FixedVersion": "2" |                         | 1 | 0
            Vulnerabilities   | "Severity": "LOW", "FixedVersion": "2"    |                         | 0 | 0
            Vulnerabilities   | "Severity": "LOW", "FixedVersion": "2"    | vulnerabilities: low    | 1 | 0
            Vulnerabilities   | "Severity": "CRITICAL"                    |                         | 0 | 1
            Misconfigurations | "Severity": "MEDIUM", "Status": "FAIL"    |                         | 1 | 0
            Misconfigurations | "Severity": "MEDIUM", "Status": "FAIL"    | configuration: Critical | 0 | 0
            Misconfigurations | "Severity": "LOW", "Status": "FAIL"       |                         | 0 | 0
            Misconfigurations | "Severity": "HIGH", "Status": "PASS"      |                         | 0 | 0
            Secrets           | "Severity": "HIGH"                        |                         | 1 | 0
            Secrets           | "Severity": "MEDIUM"                      |                         | 0 | 0
            """)
    void eachKindBlocksFromItsOwnSeverity(String kind, String finding, String rules, int blocking, int noted)
            throws IOException {
        ScanRules.Verdict verdict =
                judge(Objects.toString(rules, ""), "{\"Target\": \"x\", \"%s\": [{%s}]}".formatted(kind, finding));

        assertThat(verdict.blocking()).hasSize(blocking);
        assertThat(verdict.noted()).hasSize(noted);
    }

    @Test
    void anExceptionCoversOnePackageAtOnePathUntilItExpires() throws IOException {
        String rules = "exceptions: [{package: ws, path: /opt/a/package.json, reason: Never loaded, expires: %s}]";

        ScanRules.Verdict before = judge(rules.formatted(TODAY.plusDays(1)), TWO_COPIES);
        assertThat(before.noted()).singleElement().asString().contains("ws at path opt/a", "excepted until");
        assertThat(before.blocking()).hasSize(2);
        assertThat(judge(rules.formatted(TODAY), TWO_COPIES).blocking())
                .hasSize(3)
                .first()
                .asString()
                .contains("expired on " + TODAY);
    }

    @Test
    void aSecretIsExceptedByItsRuleAndNeverQuoted() throws IOException {
        String found = """
                {"Target": "/opt/key.pem", "Secrets": [{"RuleID": "private-key", "Severity": "HIGH", "Match": "hush"}]}""";

        assertThat(judge("", found).blocking())
                .singleElement()
                .asString()
                .contains("private-key")
                .doesNotContain("hush");
        assertThat(judge(
                                "exceptions: [{rule: private-key, path: opt/key.pem, reason: A sample, expires: 2027-02-01}]",
                                found)
                        .blocking())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            path: os, reason: r, expires: 2027-02-01                         | either `package` or `rule`
            rule: CVE-2026-1, path: os, reason: r, expires: 2027-02-01       | names a vulnerability
            package: ws, path: "opt/**", reason: r, expires: 2027-02-01      | no wildcard
            package: ws, reason: r, expires: 2027-02-01                      | path` is required
            package: ws, path: os, expires: 2027-02-01                       | reason` is required
            package: ws, path: os, reason: r                                 | expires` is required
            package: ws, path: os, reason: r, expires: never                 | must be a date
            """)
    void aBlanketOrEndlessExceptionIsRefused(String exception, String complaint) {
        assertThatThrownBy(() -> judge("exceptions: [{%s}]".formatted(exception), TWO_COPIES))
                .hasMessageContaining(complaint);
    }

    @Test
    void whatIsNotTrivysReportIsNoCleanOne() {
        assertThatThrownBy(() -> TrivyReport.of(Json.object())).hasMessageContaining("Trivy's JSON format");
    }

    private ScanRules.Verdict judge(String rules, String result) throws IOException {
        Path file = Files.writeString(directory.resolve("reins.yaml"), "release: { scan: { %s } }".formatted(rules));
        TrivyReport report =
                TrivyReport.of(Json.MAPPER.readTree("{\"SchemaVersion\": 2, \"Results\": [%s]}".formatted(result)));
        return Config.load(file, new DataDirectory(directory)).release().scan().judge(report.findings(), TODAY);
    }
}
