package dev.reins.launcher.run;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.source.HostArchive;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Fetches a request's skill packs into HOME, and puts each skill where its harness looks. */
final class SkillSetup {
    /** Under HOME. The packs stay here, since a skill's links may lead to the rest of its pack. */
    static final String PACKS = ".reins/skills";

    private final RunContext run;
    private final Preparation preparation;
    private final String scratch;

    SkillSetup(RunContext run) {
        this.run = run;
        this.preparation = new Preparation(run);
        this.scratch = PACKS + "/" + run.succession().turn();
    }

    void perform() throws IOException, InterruptedException {
        List<RunRequest.SkillPack> packs = run.request().workspace().skills();
        if (packs.isEmpty()) {
            return;
        }
        List<String> arguments = new ArrayList<>(
                List.of(inHome(scratch), inHome(run.harness().skillsDirectory().orElseThrow())));
        for (int i = 0; i < packs.size(); i++) {
            RunRequest.SkillPack pack = packs.get(i);
            String path = pack.path() == null ? "" : WorkspacePath.relative("path", pack.path());
            if (pack.url() == null) {
                arguments.addAll(List.of(path, run.sandbox().workspace(), path));
            } else {
                String label = (pack.url() + "/" + path).replaceFirst("/+$", "");
                arguments.addAll(List.of(label, fetch(i, pack.url(), pack), path));
            }
        }
        preparation.require(
                "skills",
                "Installing skills",
                Steps.plainJob(Scripts.argv("skills", arguments.toArray(String[]::new)), Map.of(), Map.of()),
                "Correct the pack, or narrow it with `path` in workspace.skills.");
    }

    /** Returns the pack's directory in the sandbox. */
    private String fetch(int index, String url, RunRequest.SkillPack pack) throws IOException, InterruptedException {
        String field = "workspace.skills[%d]".formatted(index);
        String step = "pack-" + (index + 1);
        String directory = scratch + "/" + step;
        switch (RepositoryUrl.parse(field + ".url", url)) {
            case RepositoryUrl.OnHost host ->
                preparation.change(step, "Copying " + host.path(), () -> {
                    LauncherSettings settings = run.services().settings();
                    Path path = HostPaths.permitted(host.path(), run.key().tenant(), settings);
                    byte[] archive = run.sandbox()
                            .withScratch(scratch -> HostArchive.of(
                                    path,
                                    pack.ref(),
                                    scratch,
                                    settings.hidden(),
                                    run.request().limits().setup()));
                    run.sandbox()
                            .write(List.of(new SandboxFile(SandboxFile.Root.HOME, directory + ".tar", archive, false)));
                });
            case RepositoryUrl.Remote remote ->
                preparation.cloneInto(
                        inHome(directory),
                        step,
                        field,
                        remote,
                        new RunRequest.Source(url, pack.ref(), null, pack.tokenSecret()));
        }
        return inHome(directory);
    }

    private String inHome(String path) {
        return run.sandbox().home() + "/" + path;
    }
}
