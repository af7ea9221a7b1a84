package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.schemas.Changes;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.util.List;

/** Checks a request's {@code expect}, once the agent has succeeded and its patch is saved. */
final class Expectations {
    static final String STEP = "expect";

    private Expectations() {}

    /** Throws a {@link Refusal} if one does not hold. */
    static void check(RunContext run) throws IOException, InterruptedException {
        RunRequest.Expect expect = run.request().expect();
        if (expect.changes()) {
            Changes changes = PatchStep.changes(run.progress())
                    .orElseThrow(
                            () -> failed(
                                    "expect.changes cannot be checked, since the patch was not saved. The run's warnings say why."));
            if (changes.files() == 0) {
                throw failed(
                        "expect.changes is set, but the patch is empty. See the agent's result and the run's warnings; ignored files do not count.");
            }
        }
        if (expect.command() != null) {
            checkCommand(run, expect.command());
        }
    }

    private static void checkCommand(RunContext run, String command) throws IOException, InterruptedException {
        JobSpec spec = Steps.plainJob(
                List.of("sh", "-c", command),
                run.request().env(),
                run.credentials().variables());
        var plan = new JobPlan(
                STEP,
                JobPlan.Role.SETUP,
                StatusChange.to(RunStatus.RUNNING, "Checking expect.command"),
                run.steps().network().forCommand(spec),
                Deadline.total(run.request(), run.progress().startedAt()));
        int status = run.steps().job(plan);
        if (status != 0) {
            throw failed("expect.command failed with exit status %d.\n%s"
                    .formatted(status, run.progress().setupTail())
                    .strip());
        }
    }

    private static Refusal failed(String message) {
        return new Refusal(ErrorCode.EXPECTATION_FAILED, message);
    }
}
