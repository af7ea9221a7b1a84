package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.source.HostSource;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Text;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps that make a request's workspace: its source, its files, its setup commands and its skills. */
final class WorkspaceSetup {
    static final String TIDY_STEP = "tidy";

    private static final int MAX_DETAIL_CHARS = 200;

    private final RunContext run;
    private final Preparation preparation;

    WorkspaceSetup(RunContext run) {
        this.run = run;
        this.preparation = new Preparation(run);
    }

    void perform() throws IOException, InterruptedException {
        Succession succession = run.succession();
        if (!succession.isThreaded()) {
            furnish();
            return;
        }
        if (succession.restores()) {
            new Restoration(run).perform();
        }
        if (succession.inherited().isPresent()) {
            tidy(succession.inherited().get());
        }
        Optional<Note.Furnishing> stage = run.progress().furnishing();
        if (succession.furnishes() && stage.filter(Note.Furnishing::done).isEmpty()) {
            if (stage.isEmpty()) {
                preparation.intend(new Note.Furnishing(false));
            }
            furnish();
            run.steps().note(new Note.Furnishing(true));
        }
    }

    /** Takes the last agent's settings out of HOME, and moves the thread's skills to where this one looks. */
    private void tidy(Heritage heritage) throws IOException, InterruptedException {
        Optional<String> skills = run.harness().skillsDirectory();
        if (heritage.settings().isEmpty() && skills.isEmpty()) {
            return;
        }
        String all = String.join(" ", Harnesses.skillsDirectories());
        String[] arguments = Stream.concat(
                        Stream.of(SkillSetup.PACKS, skills.orElse(""), all), heritage.settings().stream())
                .toArray(String[]::new);
        preparation.require(
                TIDY_STEP,
                "Continuing the thread",
                Steps.plainJob(Scripts.argv("tidy", arguments), Map.of(), Map.of()),
                "An earlier turn left HOME so that it cannot be tidied. Use a new threadId.");
    }

    private void furnish() throws IOException, InterruptedException {
        Optional<SnapshotMaking> snapshot = SnapshotMaking.of(run);
        if (snapshot.isPresent()) {
            PackageSetup.perform(run);
            snapshot.get().around(this::fetch);
            build();
            snapshot.get().finish();
        } else if (!WarmStart.succeeded(run.progress())) {
            PackageSetup.perform(run);
            fetch();
            build();
        }
        new SkillSetup(run).perform();
    }

    private void fetch() throws IOException, InterruptedException {
        RunRequest.Source source = run.request().workspace().source();
        if (source != null && run.succession().inherited().isEmpty()) {
            fetch(source);
        }
    }

    /** What comes after the source, and is kept with it in a snapshot. */
    private void build() throws IOException, InterruptedException {
        RunRequest.Workspace workspace = run.request().workspace();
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
                    run.steps().network().forCommand(spec),
                    "Fix the command in workspace.setup[%d].".formatted(i));
        }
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
