package dev.reins.launcher.run;

import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.source.ChangedFiles;
import dev.reins.launcher.source.RemoteBranch;
import dev.reins.launcher.source.ScratchRepository;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.remote.Box;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Published;
import dev.reins.schemas.Publishing;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Commits the agents' changes and pushes them, once. The sandbox only hands over the changed files: the commit is made
 * and pushed on the launcher, so the token meets nothing that an agent could have touched.
 */
final class PublishStep {
    private static final String BASE_STEP = "base";
    private static final String EXPORT_STEP = "export";
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Retry RETRY = new Retry(Duration.ofMillis(500), Duration.ofSeconds(30));

    private final RunContext run;
    private final Progress progress;
    private final Masker masker;
    private final String name;
    private final Deadline deadline;
    private final TimeLimit limit;
    private final ScratchRepository repository;
    private final RemoteBranch branch;

    private PublishStep(RunContext run, Path scratch, TimeLimit limit) throws IOException, InterruptedException {
        this.run = run;
        this.progress = run.progress();
        this.masker = run.credentials().masker();
        this.name = Publishing.branch(run.request());
        this.limit = limit;
        this.deadline = deadline(Instant.now().plus(limit.remaining()));
        this.repository = new ScratchRepository(scratch, limit);
        this.branch =
                new RemoteBranch(repository, url(run), name, run.credentials().publishToken());
    }

    /** Before the agent: finds the commit to build on, and fails a run that could never publish. */
    static void prepare(RunContext run) throws IOException, InterruptedException {
        if (run.request().publish() == null) {
            return;
        }
        url(run);
        if (run.succession().inheritedCommit().isEmpty()) {
            JobSpec spec = Steps.plainJob(Scripts.argv("base"), Map.of(), Map.of());
            var plan = new JobPlan(BASE_STEP, JobPlan.Role.SETUP, null, spec, new Preparation(run).deadline());
            if (run.steps().job(plan) != 0) {
                throw failed(
                        "Reins has no record of a SHA-1 commit that the workspace was cloned at. Use a new `threadId` if the thread is older than `publish`, and have ~/.reins left alone.");
            }
        }
    }

    /** The commit that the workspace was cloned at, if this run has looked it up and the repository had any. */
    static Optional<String> base(Progress progress) {
        return progress.tailOf(BASE_STEP)
                .lines()
                .filter(line -> line.matches("[0-9a-f]{40}"))
                .findFirst();
    }

    static void perform(RunContext run) throws IOException, InterruptedException {
        if (run.request().publish() == null || run.progress().published().isPresent()) {
            return;
        }
        export(run);
        try {
            persist(run);
        } catch (Box.Gone gone) {
            throw gone;
        } catch (IOException e) {
            throw unfinished(run, String.valueOf(e.getMessage()));
        }
    }

    /** For a run that ended while its push may have been under way. */
    static List<String> doubts(Progress progress) {
        boolean explained = progress.halted()
                .map(Note.Halted::error)
                .filter(error -> error.code().equals(ErrorCode.PUBLISH_FAILED.wireName()))
                .isPresent();
        return explained ? List.of() : doubt(progress).stream().toList();
    }

    private static Optional<String> doubt(Progress progress) {
        return progress.pushing()
                .filter(_ -> progress.published().isEmpty())
                .map(push -> "The push of commit %s was begun but not confirmed. See whether the branch %s has it."
                        .formatted(push.commit(), push.branch()));
    }

    private static void export(RunContext run) throws IOException, InterruptedException {
        if (PatchStep.changes(run.progress()).isEmpty()) {
            throw failed("Nothing was pushed, since the patch was not saved. The run's warnings say why.");
        }
        var plan = new JobPlan(
                EXPORT_STEP,
                JobPlan.Role.SETUP,
                StatusChange.to(RunStatus.RUNNING, "Publishing " + Publishing.branch(run.request())),
                Steps.plainJob(Scripts.argv("patch", "export", PatchStep.store(run)), Map.of(), Map.of()),
                deadline(run.progress()
                        .beganAt(EXPORT_STEP)
                        .orElseGet(Instant::now)
                        .plus(PATIENCE)));
        if (run.steps().job(plan) != 0) {
            throw failed(
                    "The changed files could not be gathered, so nothing was pushed. Apply the run's patch by hand.\n"
                            + run.progress().tailOf(EXPORT_STEP));
        }
    }

    private static void persist(RunContext run) throws IOException, InterruptedException {
        var limit = new TimeLimit("Publishing", PATIENCE);
        RETRY.persist(
                () -> run.sandbox().withScratch(scratch -> {
                    new PublishStep(run, scratch, limit).attempt();
                    return scratch;
                }),
                (failure, _, pause) -> {
                    boolean mayPass = failure instanceof RemoteBranch.Unavailable || failure instanceof EOFException;
                    if (!mayPass || limit.remaining().compareTo(pause.multipliedBy(2)) < 0) {
                        throw failure;
                    }
                    run.steps().pause("Trying again to publish " + Publishing.branch(run.request()), pause);
                });
    }

    private void attempt() throws IOException, InterruptedException {
        Optional<Published> earlier = progress.pushing();
        if (earlier.isEmpty()) {
            Optional<String> commit = cancellably(this::commit);
            if (commit.isEmpty()) {
                run.steps().warn("Nothing was published, since no file has changed.");
                return;
            }
            // From here on, a cancel waits for the push's answer.
            run.steps().intend(new Note.Pushing(new Published(name, commit.get())), deadline);

            push(commit.get());
        } else if (!hasArrived(earlier.get().commit())) {

            if (!commit().equals(earlier.map(Published::commit))) {
                throw unfinished(run, "The commit could not be made again after a change of launcher.");
            }

            run.steps().intend(new Note.Pushing(earlier.get()), deadline);
            push(earlier.get().commit());
        }
        run.steps().note(new Note.Pushed(progress.pushing().orElseThrow()));
    }

    private boolean hasArrived(String commit) throws IOException, InterruptedException {
        try {
            return branch.holds(commit);
        } catch (Refusal cannotTell) {
            doubt(progress).ifPresent(run.steps()::warn);
            throw cannotTell;
        }
    }

    private void push(String commit) throws IOException, InterruptedException {
        try {
            branch.push(commit);
        } catch (Refusal refused) {
            // It may have lost to the same push by a former owner.
            if (!branch.holds(commit)) {
                refuseIfMoved();
                throw refused;
            }
        }
    }

    private Optional<String> commit() throws IOException, InterruptedException {
        ChangedFiles changes;
        try (Download export = run.sandbox().read(PatchStep.store(run) + "/export", limit.remaining())) {
            changes = ChangedFiles.unpack(export, repository.workTree(), masker);
        }
        Optional<String> parent = run.succession().parentCommit();
        if (parent.isPresent()) {
            branch.fetch(parent.get());
        }
        Optional<String> commit = repository.commit(
                parent,
                changes,
                new ScratchRepository.Signature(
                        masker.mask(Publishing.author(run.request())),
                        progress.beganAt(EXPORT_STEP).orElseThrow(),
                        masker.mask(Publishing.message(run.request()))));
        if (commit.isPresent() && progress.pushing().isEmpty()) {
            refuseIfMoved();
        }
        return commit;
    }

    private void refuseIfMoved() throws IOException, InterruptedException {
        Optional<String> tip = branch.tip();
        Optional<String> parent = run.succession().parentCommit();
        if (tip.isPresent() && !tip.equals(parent)) {
            throw failed(
                    "The branch %s is at %s, but this work builds on %s, and Reins never forces a push. Name another publish.branch, or start afresh with this one as workspace.source.ref. The run's patch is kept."
                            .formatted(name, tip.get(), parent.orElse("an empty repository")));
        }
    }

    /** {@link Steps#await} takes a chore's IOException for the setup's, so that is carried past it. */
    private <T> T cancellably(Steps.Chore<T> chore) throws IOException, InterruptedException {
        Steps.Chore<T> outcome = run.steps().await(null, deadline, () -> {
            try {
                T result = chore.run();
                return () -> result;
            } catch (IOException e) {
                return () -> {
                    throw e;
                };
            }
        });
        return outcome.run();
    }

    private static String url(RunContext run) {
        return Publishing.url(run.succession().source());
    }

    private static Deadline deadline(Instant at) {
        return new Deadline(
                at,
                ErrorCode.PUBLISH_FAILED.error("Publishing took more than %d minutes. Apply the run's patch by hand."
                        .formatted(PATIENCE.toMinutes())));
    }

    private static Refusal unfinished(RunContext run, String why) {
        return failed(
                "Publishing did not finish. %s Check that the launcher has git and can reach the source; the run's patch is kept.\n%s"
                        .formatted(doubt(run.progress()).orElse("Nothing was pushed."), why));
    }

    private static Refusal failed(String message) {
        return new Refusal(ErrorCode.PUBLISH_FAILED, message.strip());
    }
}
