package dev.reins.launcher.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.answer.AnswerSchema;
import dev.reins.sandboxes.JobSpec;
import dev.reins.schemas.Changes;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Checks a request's {@code expect}, once the agent has succeeded and its patch is saved. */
final class Expectations {
    static final String STEP = "expect";

    private static final Duration SCHEMA_PATIENCE = Duration.ofSeconds(30);

    private Expectations() {}

    /** Throws a {@link Refusal} if one does not hold. */
    static void check(RunContext run) throws IOException, InterruptedException {
        RunRequest.Expect expect = run.request().expect();
        Optional<AnswerSchema> schema = AnswerSchema.of(run.request());
        if (schema.isPresent() && run.progress().output().isEmpty()) {
            checkAnswer(run, schema.get());
        }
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

    private static void checkAnswer(RunContext run, AnswerSchema schema) throws InterruptedException {
        JsonNode answer = run.progress().agent().answer(run.credentials().masker());
        var check = new FutureTask<>(() -> schema.require(answer), answer);
        // A pattern can loop without reading a character, which no count sees. It must not hold a virtual thread's
        // carrier.
        Thread.ofPlatform().daemon().name("schema-" + run.key()).start(check);
        try {
            run.steps().note(new Note.Checked(check.get(SCHEMA_PATIENCE.toSeconds(), TimeUnit.SECONDS)));
        } catch (TimeoutException e) {
            throw AnswerSchema.tooCostly();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Refusal refusal ? refusal : new IllegalStateException(e.getCause());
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
