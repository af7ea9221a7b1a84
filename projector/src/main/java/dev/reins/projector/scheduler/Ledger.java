package dev.reins.projector.scheduler;

import dev.reins.projector.Admission;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.ThreadKey;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The scheduler's memory and its voice. What one input makes it write is committed together or not at all. */
interface Ledger {
    Optional<Ticket> ticket(RunKey run);

    void save(RunKey run, Ticket ticket);

    Optional<ThreadState> thread(ThreadKey key);

    /** Also tells the reapers whether the thread holds a sandbox. */
    void saveThread(ThreadState thread);

    void saveSpend(Spend spend);

    /** Null forgets the launcher. */
    void saveLauncher(String launcherId, LauncherMessage.@Nullable Profile profile);

    /** Null withdraws the assignment. */
    void assign(RunKey run, @Nullable Assignment assignment);

    void announce(RunKey run, Admission admission);
}
