package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Puts a thread's archive into a new sandbox, and rebuilds the dependencies that it leaves out. */
final class Restoration {
    /** Ended once the sandbox can stand in for the one that is gone, or is to go. */
    static final String STEP = "restored";

    private static final String UNPACK_STEP = "restore";
    private static final String REVERT_STEP = "revert";
    private static final int MAX_DETAIL_CHARS = 200;
    private static final int DAMAGED = 3;
    private static final int REVERTED_IN_PART = 4;

    private final RunContext run;
    private final Preparation preparation;
    private final Heritage.Archive archive;
    private final Heritage.Recipe recipe;
    private final WorkspaceRoot root;

    Restoration(RunContext run) {
        this.run = run;
        this.preparation = new Preparation(run);
        this.archive = run.succession().archive().orElseThrow();
        this.recipe = run.succession().inheritedRecipe();
        this.root = WorkspaceRoot.of(run.provider(), run.sandbox());
    }

    void perform() throws IOException, InterruptedException {
        if (run.progress().statusOf(STEP).isEmpty()) {
            restore();
        }
        run.succession().replaced().ifPresent(old -> {
            run.steps().confirm();
            run.services().retryTeardown().accept(run.provider(), old);
        });
    }

    /** An agent that resumes elsewhere runs its commands in the old directory, and they all fail. */
    private void checkWorkspaceStays() {
        String here = run.sandbox().workspace();
        String before =
                run.progress().replacing().map(Note.Replacing::workspace).orElse(here);
        if (!before.equals(here)
                && archive.conversation() != null
                && archive.conversation().sessionId() != null) {
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "The thread's conversation is tied to %s, but the configured image has its workspace at %s. Give the image that directory, for its user to write, or use a new `threadId`."
                            .formatted(before, here));
        }
    }

    private void restore() throws IOException, InterruptedException {
        checkWorkspaceStays();
        unpack();
        if (recipe.tooLong()) {
            run.steps()
                    .warn(
                            "The thread's packages and setup were too long to remember. Give a `workspace.setup` that rebuilds its dependencies.");
        }
        if (!recipe.packages().isEmpty()) {
            repeat(
                    "rebuild-packages",
                    "Installing the thread's packages again",
                    PackageSetup.spec(recipe.packages(), env()));
        }
        if (!recipe.setup().isEmpty()) {
            repeatSetup();
            revert();
        }
        run.steps().note(new Note.Ended(STEP, 0));
    }

    private void unpack() throws IOException, InterruptedException {
        int status = preparation.attempt(UNPACK_STEP, "Restoring the thread's files", script("restore"));
        String said = run.progress().tailOf(UNPACK_STEP);
        boolean replacing = run.progress().replacing().isPresent();
        if (replacing && status != 0) {
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "The thread's archive could not be %s in the sandbox that was to replace its own. Check the configured image or snapshot, and the volume.\n%s"
                            .formatted(status == DAMAGED ? "read whole" : "unpacked", said)
                            .strip());
        } else if (status == DAMAGED) {
            throw new Refusal(
                    ErrorCode.SANDBOX_LOST,
                    "The thread's sandbox is gone, and the archive that run %s saved is missing or damaged. The next run tries it again; to start afresh, use a new `threadId`.\n%s"
                            .formatted(archive.runId(), said)
                            .strip());
        } else if (status != 0) {
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "The thread's sandbox is gone, and its archive could not be unpacked into a new one. The next run tries again.\n"
                            + said);
        }
        if (!replacing) {
            run.steps()
                    .warn(
                            "The thread's sandbox was gone. A new one has its files and conversation as run %s left them.%s"
                                    .formatted(
                                            archive.runId(),
                                            archive.behind()
                                                    ? " What later runs did was not saved, and is lost."
                                                    : ""));
        }
        Scripts.warningsIn(said).forEach(run.steps()::warn);
    }

    /** The commands get only this run's secrets, as they may start whatever an earlier agent wrote. */
    private void repeatSetup() throws IOException, InterruptedException {
        for (int i = 0; i < recipe.setup().size(); i++) {
            String command = root.apply(recipe.setup().get(i));
            repeat(
                    "rebuild-" + (i + 1),
                    "Running `%s` again".formatted(Text.cap(command, MAX_DETAIL_CHARS)),
                    Steps.plainJob(
                            List.of("sh", "-c", command),
                            env(),
                            run.credentials().variables()));
        }
    }

    /** A command may well fail on files that it has made before, and that must not cost the thread its work. */
    private void repeat(String step, String detail, JobSpec spec) throws IOException, InterruptedException {
        int status = preparation.attempt(step, detail, spec);
        if (status != 0) {
            run.steps()
                    .warn("%s failed with exit status %d, so dependencies may be missing.\n%s"
                            .formatted(detail, status, run.progress().tailOf(step))
                            .strip());
        }
    }

    private Map<String, String> env() {
        Map<String, String> env = new HashMap<>(recipe.env());
        env.replaceAll((_, value) -> root.apply(value));
        env.putAll(run.request().env());
        return env;
    }

    private void revert() throws IOException, InterruptedException {
        int status =
                preparation.attempt(REVERT_STEP, "Putting the thread's files back over the setup's", script("revert"));
        if (status == REVERTED_IN_PART) {
            run.steps()
                    .warn("The setup made files that cannot be replaced, so they stand in place of the thread's.\n"
                            + run.progress().tailOf(REVERT_STEP));
        } else if (status != 0) {
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "The thread's files could not be put back after its setup. The next run tries again.\n"
                            + run.progress().tailOf(REVERT_STEP));
        }
    }

    private JobSpec script(String action) {
        String volume = run.sandbox().volume().orElseThrow();
        return Steps.plainJob(
                Scripts.argv("archive", action, volume, Integer.toString(archive.turn()), archive.sha256()),
                Map.of(),
                Map.of());
    }
}
