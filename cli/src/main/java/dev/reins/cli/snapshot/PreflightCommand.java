package dev.reins.cli.snapshot;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "preflight",
        description = "Checks that an image is fit to be released with this commit. It changes nothing.",
        footer = {
            "  reins snapshot preflight --config reins.yaml",
            "  reins snapshot preflight --config reins.yaml --rolled-back"
        })
final class PreflightCommand extends ReleaseCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "Default: the configured one.")
    private @Nullable String name;

    @Option(names = "--rolled-back", description = "Allows the image's inputs to have changed since it was built.")
    private boolean rolledBack;

    @Override
    void run(Releases releases) throws IOException, InterruptedException {
        ReleaseName release = name != null
                ? releases.name(name)
                : releases.current()
                        .orElseThrow(() -> new IOException(
                                "%s is %s, which `reins snapshot publish` did not make. Promote a release, or name one to check."
                                        .formatted(
                                                String.join(
                                                        ".", releases.shelf().field()),
                                                releases.shelf().configured())));
        releases.preflight(checkout(releases), release, rolledBack);
        print(releases.reference(release) + " passes the preflight.");
    }
}
