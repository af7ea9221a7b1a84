package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Installs {@code workspace.packages}. It comes before the source, whose clone may need one of them. */
final class PackageSetup {
    private static final int MAX_DETAIL_CHARS = 200;

    private PackageSetup() {}

    static void perform(RunContext run) throws IOException, InterruptedException {
        List<String> packages = run.request().workspace().packages();
        if (packages.isEmpty()) {
            return;
        }
        JobSpec spec = spec(packages, run.request().env());
        new Preparation(run)
                .require(
                        "packages",
                        "Installing " + Text.cap(String.join(", ", packages), MAX_DETAIL_CHARS),
                        spec,
                        run.request().sandbox().network() == null
                                ? "Check the names in workspace.packages, or use an image that has them."
                                : "Check the names in workspace.packages, and that sandbox.network.allow has the image's package mirrors.");
    }

    static JobSpec spec(List<String> packages, Map<String, String> env) {
        return new JobSpec(
                Scripts.argv("packages", packages.toArray(String[]::new)),
                env,
                Map.of(),
                new byte[0],
                false,
                List.of(),
                Steps.MAX_OUTPUT_BYTES,
                Steps.STOP_GRACE,
                Restraints.AS_ROOT);
    }
}
