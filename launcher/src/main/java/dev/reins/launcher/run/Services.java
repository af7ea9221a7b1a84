package dev.reins.launcher.run;

import dev.reins.journal.JournalReader;
import dev.reins.journal.JournalWriter;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.SandboxNames;
import dev.reins.launcher.holder.KeyHolders;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.snapshots.SnapshotKeeper;
import dev.reins.sandboxes.SandboxProvider;
import java.util.function.BiConsumer;

/** What all the runs of one launcher share. */
public record Services(
        LauncherSettings settings,
        SandboxNames sandboxNames,
        BiConsumer<SandboxProvider, String> retryTeardown,
        JournalWriter writer,
        JournalReader reader,
        PinCache pins,
        SnapshotKeeper snapshots,
        KeyHolders keyHolders) {}
