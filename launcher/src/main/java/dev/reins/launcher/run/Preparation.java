package dev.reins.launcher.run;

import static java.util.Objects.requireNonNullElse;

import dev.reins.sandboxes.JobSpec;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the steps that come before the agent, under the setup deadline. */
final class Preparation {
    private final RunContext run;

    Preparation(RunContext run) {
        this.run = run;
    }

    Deadline deadline() {
        return Deadline.setup(run.request(), run.progress().startedAt());
    }

    void change(String step, @Nullable String detail, Steps.Change change) throws IOException, InterruptedException {
        run.steps().change(step, detail, deadline(), change);
    }

    void intend(Note note) {
        run.steps().intend(note, deadline());
    }

    /** Runs a job, and returns its exit status. */
    int attempt(String step, String detail, JobSpec spec) throws IOException, InterruptedException {
        return run.steps()
                .job(new JobPlan(
                        step, JobPlan.Role.SETUP, StatusChange.to(RunStatus.PREPARING, detail), spec, deadline()));
    }

    /** Runs a job that must succeed. */
    void require(String step, String detail, JobSpec spec, String remedy) throws IOException, InterruptedException {
        int status = attempt(step, detail, spec);
        if (status != 0) {
            String output = run.progress().setupTail();
            Optional<String> hint =
                    SetupHints.remedy(output, run.provider().abilities().root());
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "%s failed with exit status %d. %s\n%s"
                            .formatted(detail, status, hint.orElse(remedy), output)
                            .strip());
        }
    }

    /** @param field where the request names the repository */
    void cloneInto(String directory, String step, String field, RepositoryUrl.Remote remote, RunRequest.Source source)
            throws IOException, InterruptedException {
        List<String> argv = Scripts.git(
                "clone",
                remote.url(),
                directory,
                requireNonNullElse(source.ref(), ""),
                Objects.toString(source.depth(), ""));
        require(
                step,
                "Cloning " + remote.url(),
                run.steps()
                        .network()
                        .forRepository(
                                Steps.plainJob(argv, Map.of(), run.credentials().forGit(source)), remote),
                "Check the url and ref in %s; a private repository needs tokenSecret.".formatted(field));
    }
}
