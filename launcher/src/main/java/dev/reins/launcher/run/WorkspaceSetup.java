package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.source.HostSource;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Text;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The steps that make a request's workspace: its source, its files and its setup commands. */
final class WorkspaceSetup {
    private static final int MAX_DETAIL_CHARS = 200;

    private final RunContext run;
    private final Deadline deadline;

    WorkspaceSetup(RunContext run) {
        this.run = run;
        this.deadline = Deadline.setup(run.request(), run.progress().startedAt());
    }

    void perform() throws IOException, InterruptedException {
        RunRequest.Workspace workspace = run.request().workspace();
        if (workspace.source() != null) {
            fetch(workspace.source());
        }
        if (!workspace.files().isEmpty()) {
            run.steps()
                    .change(
                            "files",
                            null,
                            deadline,
                            () -> run.sandbox()
                                    .write(workspace.files().stream()
                                            .map(WorkspaceSetup::toFile)
                                            .toList()));
        }
        for (int i = 0; i < workspace.setup().size(); i++) {
            String command = workspace.setup().get(i);
            JobSpec spec = Steps.plainJob(
                    List.of("sh", "-c", command),
                    run.request().env(),
                    run.credentials().variables());
            require(
                    "setup-" + (i + 1),
                    "Running `%s`".formatted(Text.cap(command, MAX_DETAIL_CHARS)),
                    spec,
                    "Fix the command in workspace.setup[%d].".formatted(i));
        }
    }

    private void fetch(RunRequest.Source source) throws IOException, InterruptedException {
        LauncherSettings settings = run.services().settings();
        switch (RepositoryUrl.parse("workspace.source.url", source.url())) {
            case RepositoryUrl.OnHost host ->
                run.steps().change("source", "Copying " + host.path(), deadline, () -> {
                    Path path = HostPaths.permitted(host.path(), run.key().tenant(), settings);
                    run.sandbox().fillWorkspace(target -> copy(path, source, target, settings));
                });
            case RepositoryUrl.Remote remote -> {
                String token = run.credentials().sourceToken();
                List<String> argv = Scripts.argv(
                        "clone",
                        remote.url(),
                        ".",
                        requireNonNullElse(source.ref(), ""),
                        Objects.toString(source.depth(), ""));
                JobSpec spec =
                        Steps.plainJob(argv, Map.of(), token == null ? Map.of() : Map.of("REINS_GIT_TOKEN", token));
                require(
                        "source",
                        "Cloning " + remote.url(),
                        spec,
                        "Check the url and ref in workspace.source; a private repository needs tokenSecret.");
            }
        }
    }

    private void copy(Path path, RunRequest.Source source, Path target, LauncherSettings settings) throws IOException {
        try {
            HostSource.copy(
                    path,
                    source.ref(),
                    source.depth(),
                    target,
                    settings.hidden(),
                    run.request().limits().setup());
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    private void require(String step, String detail, JobSpec spec, String remedy)
            throws IOException, InterruptedException {
        int status = run.steps()
                .job(new JobPlan(
                        step, JobPlan.Role.SETUP, StatusChange.to(RunStatus.PREPARING, detail), spec, deadline));
        if (status != 0) {
            throw new Refusal(
                    ErrorCode.SETUP_FAILED,
                    "%s failed with exit status %d. %s\n%s"
                            .formatted(detail, status, remedy, run.progress().setupTail())
                            .strip());
        }
    }

    private static SandboxFile toFile(RunRequest.InlineFile file) {
        return new SandboxFile(
                SandboxFile.Root.WORKSPACE,
                WorkspacePath.relative("path", file.path()),
                file.content().getBytes(UTF_8),
                file.executable());
    }
}
