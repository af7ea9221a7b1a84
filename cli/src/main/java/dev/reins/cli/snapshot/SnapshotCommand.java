package dev.reins.cli.snapshot;

import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "snapshot",
        description = "Releases the sandbox image, for Daytona or Docker.",
        subcommands = {PinCommand.class, CommandLine.HelpCommand.class},
        footer = "  reins snapshot help")
public final class SnapshotCommand {}
