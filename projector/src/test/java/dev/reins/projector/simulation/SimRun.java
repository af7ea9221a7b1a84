package dev.reins.projector.simulation;

import dev.reins.journal.ReaderRule;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.ThreadKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One run: what it is going to do, and the truth about what has become of it. */
final class SimRun {
    final RunKey key;
    final RunRequest request;
    final int lines;
    final boolean setupFails;
    final ReaderRule rule = new ReaderRule(JournalIndex.NONE.frontier());
    final List<Entry> accepted = new ArrayList<>();
    final Progress progress = new Progress();

    /** The latest that is committed, until its tombstone is. */
    Assignment assignment;

    /** Those of the owners that could reach its sandbox, once its agent had started. */
    final Set<String> hosts = new HashSet<>();

    long lastEpoch;
    int agentStarts;
    boolean admitted;
    boolean cancelSent;
    boolean givenUp;
    RunStatus verdict;

    /** As the fold last published it. */
    StoredRun state;

    boolean erased;

    SimRun(RunKey key, RunRequest request, int lines, boolean setupFails) {
        this.key = key;
        this.request = request;
        this.lines = lines;
        this.setupFails = setupFails;
    }

    JournalIndex index() {
        return state == null ? JournalIndex.NONE : state.index();
    }

    Optional<ThreadKey> thread() {
        return ThreadKey.of(key, request);
    }

    @Override
    public String toString() {
        return key.toString();
    }
}
