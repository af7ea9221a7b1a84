package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Runs scripts in a box, as root if it can, and again if a call fails. */
record Shell(Box box, Script.Rise rise, Duration deadline) {
    private static final Duration DEADLINE = Duration.ofMinutes(2);
    private static final Duration BULK_DEADLINE = Duration.ofMinutes(15);

    /** The script was not run, since the sandbox has been given to a higher token. */
    static final class Fenced extends IOException {
        private static final long serialVersionUID = 1;

        Fenced(String purpose) {
            super("Cannot %s: the sandbox was removed and made anew, or has a later owner.".formatted(purpose));
        }
    }

    @FunctionalInterface
    private interface Call {
        Box.Reply make() throws IOException;
    }

    Shell(Box box, Script.Rise rise) {
        this(box, rise, DEADLINE);
    }

    /** For a script whose time depends on how many files there are. */
    Shell patient() {
        return new Shell(box, rise, BULK_DEADLINE);
    }

    Report run(String purpose, Script script) throws IOException {
        return repeat(purpose, () -> box.run(script.text(rise), deadline));
    }

    Report runWithSecret(String purpose, Script script, String line) throws IOException {
        return repeat(purpose, () -> box.runWithSecret(script.text(rise), line, deadline));
    }

    /** Sends an archive along: inside the script if it is small, so that it costs no call. */
    Report run(String purpose, Script script, Archive archive, @Nullable String secretLine) throws IOException {
        return repeat(purpose, () -> {
            Script loaded;
            if (archive.isSmall()) {
                loaded = script.with("inline", archive.base64());
            } else {
                String path = "/tmp/reins-upload-" + UUID.randomUUID();
                archive.upload(box, path, BULK_DEADLINE);
                loaded = script.with("upload", path).with("sha256", archive.sha256());
            }
            return secretLine == null
                    ? box.run(loaded.text(rise), deadline)
                    : box.runWithSecret(loaded.text(rise), secretLine, deadline);
        });
    }

    private static Report repeat(String purpose, Call call) throws IOException {
        Report report;
        try {
            report = finish(call);
        } catch (Box.Gone e) {
            throw new Box.Gone(
                    "Cannot %s: the sandbox was removed or stopped (%s).".formatted(purpose, e.getMessage()));
        }
        if (report.has("fenced")) {
            throw new Fenced(purpose);
        } else if (report.has("unsupported")) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED, report.find("unsupported").orElseThrow());
        } else if (!report.all("status").getLast().equals("0")) {
            throw new IOException("Cannot %s: %s".formatted(purpose, report.complaints()));
        }
        return report;
    }

    private static Report finish(Call call) throws IOException {
        var retries = new Retries();
        while (true) {
            try {
                var report = new Report(call.make().output());
                if (report.has("status")) {
                    return report;
                }
                throw new IOException("A script in the sandbox did not reach its end. " + report.complaints());
            } catch (IOException e) {
                if (!retries.pauseAfter(e)) {
                    throw new SandboxRefusal(
                            SandboxRefusal.Kind.UNAVAILABLE,
                            "Calls to the sandbox have failed for %d minutes. Try again when its provider is well. The last failure: %s"
                                    .formatted(Retries.PATIENCE.toMinutes(), e.getMessage()));
                }
            }
        }
    }
}
