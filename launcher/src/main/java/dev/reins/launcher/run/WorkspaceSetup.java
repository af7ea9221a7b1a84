package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.source.HostSource;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Text;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The steps that make a request's workspace: its source, its files, its setup commands and its skills. */
final class WorkspaceSetup {
    private static final int MAX_DETAIL_CHARS = 200;

    private final RunContext run;
    private final Preparation preparation;

    WorkspaceSetup(RunContext run) {
        this.run = run;
        this.preparation = new Preparation(run);
    }

    void perform() throws IOException, InterruptedException {
        RunRequest.Workspace workspace = run.request().workspace();
        if (workspace.source() != null) {
            fetch(workspace.source());
        }
        if (!workspace.files().isEmpty()) {
            preparation.change(
                    "files",
                    null,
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
            preparation.require(
                    "setup-" + (i + 1),
                    "Running `%s`".formatted(Text.cap(command, MAX_DETAIL_CHARS)),
                    spec,
                    "Fix the command in workspace.setup[%d].".formatted(i));
        }
        new SkillSetup(run).perform();
    }

    private void fetch(RunRequest.Source source) throws IOException, InterruptedException {
        LauncherSettings settings = run.services().settings();
        switch (RepositoryUrl.parse("workspace.source.url", source.url())) {
            case RepositoryUrl.OnHost host ->
                preparation.change("source", "Copying " + host.path(), () -> {
                    Path path = HostPaths.permitted(host.path(), run.key().tenant(), settings);
                    run.sandbox()
                            .fillWorkspace(target -> HostSource.copy(
                                    path,
                                    source.ref(),
                                    source.depth(),
                                    target,
                                    settings.hidden(),
                                    run.request().limits().setup()));
                });
            case RepositoryUrl.Remote remote ->
                preparation.cloneInto(".", "source", "workspace.source", remote, source);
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
