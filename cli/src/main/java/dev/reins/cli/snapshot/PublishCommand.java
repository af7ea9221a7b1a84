package dev.reins.cli.snapshot;

import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Field;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "publish",
        description =
                "Builds, scans, smoke-tests and pushes the image of this commit, and prints its new name. Nothing that runs is changed.",
        footer = "  reins snapshot publish --config reins.yaml --run-id 41")
final class PublishCommand extends ReleaseCommand {
    @Option(
            names = "--run-id",
            required = true,
            paramLabel = "NUMBER",
            description = "The id of the CI run, which ends the name.")
    private String runId = "";

    @Override
    void run(Releases releases) throws IOException, InterruptedException {
        if (!runId.matches(ReleaseName.RUN_ID)) {
            throw Field.invalid("--run-id", "must be 1 to 20 digits");
        }
        ReleaseName name = releases.publish(checkout(releases), runId);
        print(releases.reference(name));
        Terminal.standard().say("Nothing uses it until: " + commandLine("promote", name));
    }
}
