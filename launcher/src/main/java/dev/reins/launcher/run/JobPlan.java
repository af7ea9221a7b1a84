package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Entry;
import dev.reins.schemas.StatusChange;
import org.jspecify.annotations.Nullable;

/**
 * One step of a run that is a job in its sandbox.
 *
 * @param announcement journaled as the job begins
 */
record JobPlan(String step, Role role, @Nullable StatusChange announcement, JobSpec spec, Deadline deadline) {
    JobPlan with(JobSpec other) {
        return new JobPlan(step, role, announcement, other, deadline);
    }

    enum Role {
        /** Work around the agent, whose lines are for people. */
        SETUP(Entry.SETUP, Entry.SETUP),
        AGENT(Entry.STDOUT, Entry.STDERR),
        /** Saves the agent's work, so it runs even for a run that is cancelled. */
        PATCH(Entry.PATCH, Entry.SETUP),
        /** Likewise, for its thread or as artifacts. */
        ARCHIVE(Entry.SETUP, Entry.SETUP);

        private final String stdoutKind;
        private final String stderrKind;

        Role(String stdoutKind, String stderrKind) {
            this.stdoutKind = stdoutKind;
            this.stderrKind = stderrKind;
        }

        String kindOf(Spool.Channel channel) {
            return channel == Spool.Channel.STDOUT ? stdoutKind : stderrKind;
        }

        boolean isCancellable() {
            return this != PATCH && this != ARCHIVE;
        }
    }
}
