package dev.reins.cli.snapshot;

import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "snapshot",
        description = "Releases the sandbox image, for Daytona or Docker.",
        subcommands = {
            PinCommand.class,
            PublishCommand.class,
            ReleaseListCommand.class,
            PreflightCommand.class,
            SwitchCommand.Promote.class,
            SwitchCommand.Rollback.class,
            CommandLine.HelpCommand.class
        },
        footer = {
            "  reins snapshot publish --config reins.yaml --run-id 41",
            "  reins snapshot list --config reins.yaml",
            "  reins snapshot promote --config reins.yaml reins-sandbox-0123456789ab-41"
        })
public final class SnapshotCommand {}
