package dev.reins.cli.commands;

import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Refusal;
import java.util.LinkedHashSet;
import java.util.List;

/** Acts on several runs, so that a refusal for one does not stop the others. */
final class EachRun {
    private EachRun() {}

    interface Action {
        void perform(String runId) throws InterruptedException;
    }

    /** Returns the exit code of the worst refusal. */
    static int perform(List<String> runIds, Action action) throws InterruptedException {
        int exitCode = ExitCode.OK;
        for (String runId : new LinkedHashSet<>(runIds)) {
            try {
                action.perform(runId);
                Terminal.standard().flush();
            } catch (Refusal refusal) {
                Terminal.standard().complain(refusal.getMessage());
                exitCode = Math.max(exitCode, ExitCode.of(refusal));
            }
        }
        return exitCode;
    }
}
