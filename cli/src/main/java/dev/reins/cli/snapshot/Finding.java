package dev.reins.cli.snapshot;

import java.nio.file.Path;
import java.util.Locale;

/**
 * One thing that Trivy found. It never holds a secret's text.
 *
 * @param subject a vulnerability's package, or else the rule that matched
 */
record Finding(Kind kind, ScanRules.Severity severity, String subject, String path, String title, boolean fixable) {
    enum Kind {
        VULNERABILITY,
        MISCONFIGURATION,
        SECRET
    }

    /** Trivy starts some paths with a slash and others not. */
    static String relative(String path) {
        return path.replaceFirst("^/", "");
    }

    Finding under(Path directory) {
        return new Finding(kind, severity, subject, directory.resolve(path).toString(), title, fixable);
    }

    @Override
    public String toString() {
        return "%s %s: %s %s at path %s (%s)"
                .formatted(
                        severity,
                        kind.name().toLowerCase(Locale.ROOT),
                        kind == Kind.VULNERABILITY ? "package" : "rule",
                        subject,
                        path,
                        title);
    }
}
