package dev.reins.cli.snapshot;

import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Changes the configured name. */
abstract class SwitchCommand extends ReleaseCommand {
    @Parameters(paramLabel = "NAME", description = "As `reins snapshot list` shows it.")
    private String name = "";

    abstract void change(Releases releases, ReleaseName release) throws IOException, InterruptedException;

    /** How to undo it, or what else follows from it. */
    abstract Optional<String> advice(Releases releases);

    @Override
    final void run(Releases releases) throws IOException, InterruptedException {
        if (!Files.exists(configFile())) {
            throw Field.invalid("--config", "is required, as there is no %s to edit".formatted(configFile()));
        }
        ReleaseName release = releases.name(name);
        change(releases, release);
        String field = String.join(".", releases.shelf().field());
        if (releases.current().equals(Optional.of(release))) {
            print("%s is %s already, and passes the preflight.".formatted(field, releases.reference(release)));
        } else {
            print("%s: %s -> %s".formatted(field, releases.shelf().configured(), releases.reference(release)));
            Terminal.standard()
                    .say("Have the change to %s reviewed. It takes effect as launchers restart with it."
                            .formatted(configFile()));
            advice(releases).ifPresent(Terminal.standard()::say);
        }
    }

    @Command(
            name = "promote",
            description = "Names an image in the configuration file, once it passes the preflight.",
            footer = "  reins snapshot promote --config reins.yaml reins-sandbox-0123456789ab-41")
    static final class Promote extends SwitchCommand {
        @Override
        void change(Releases releases, ReleaseName release) throws IOException, InterruptedException {
            releases.promote(checkout(releases), release, configFile());
        }

        @Override
        Optional<String> advice(Releases releases) {
            return releases.current().map(previous -> "To go back: " + commandLine("rollback", previous));
        }
    }

    @Command(
            name = "rollback",
            description =
                    "Names an older image in the configuration file, once it is active again and passes the preflight. Its inputs may have changed since.",
            footer = "  reins snapshot rollback --config reins.yaml reins-sandbox-0123456789ab-41")
    static final class Rollback extends SwitchCommand {
        @Override
        void change(Releases releases, ReleaseName release) throws IOException, InterruptedException {
            releases.rollBack(checkout(releases), release, configFile());
        }

        @Override
        Optional<String> advice(Releases releases) {
            return Optional.of(
                    "While the image's folder differs from this release's, `reins snapshot preflight` needs --rolled-back.");
        }
    }
}
