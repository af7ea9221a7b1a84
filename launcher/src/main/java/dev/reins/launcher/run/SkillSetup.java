package dev.reins.launcher.run;

import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.source.HostArchive;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.launcher.source.TokenScript;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /** On every turn, since a thread's harness and image may change. A skill of the request's wins over one of its name. */
    void linkDefaults() throws IOException, InterruptedException {
        Optional<String> linker = run.sandbox().bundled("bin/link-skills");
        Optional<String> target = run.harness().skillsDirectory();
        if (linker.isPresent() && target.isPresent()) {
            List<String> argv = Stream.concat(
                            Stream.of(linker.get(), target.get()), Harnesses.skillsDirectories().stream())
                    .toList();
            preparation.require(
                    "default-skills",
                    "Linking the image's skills",
                    Steps.plainJob(argv, Map.of(), Map.of()),
                    "Leave ~/%s a directory that the agent can write to.".formatted(target.get()));
        }
    }

    /** Returns the pack's directory in the sandbox. */
    private String fetch(int index, String url, RunRequest.SkillPack pack) throws IOException, InterruptedException {
        String field = "workspace.skills[%d]".formatted(index);
        String step = "pack-" + (index + 1);
        String directory = scratch + "/" + step;
        var source = new RunRequest.Source(url, pack.ref(), null, pack.tokenSecret());
        switch (RepositoryUrl.parse(field + ".url", url)) {
            case RepositoryUrl.OnHost host ->
                bring(
                        step,
                        "Copying " + host.path(),
                        directory,
                        pack.ref(),
                        run.services().settings().hidden(),
                        _ -> HostPaths.permitted(
                                host.path(), run.key().tenant(), run.services().settings()));
            case RepositoryUrl.Remote remote
            when pack.tokenSecret() != null ->
                bring(
                        step,
                        "Cloning " + remote.url(),
                        directory,
                        null,
                        List.of(),
                        scratch -> cloneOnLauncher(remote, source, field, scratch));
            case RepositoryUrl.Remote remote -> preparation.cloneInto(inHome(directory), step, field, remote, source);
        }
        return inHome(directory);
    }

    /** Puts a directory of the launcher's machine into the sandbox, as an archive. */
    private void bring(
            String step,
            String detail,
            String directory,
            @Nullable String ref,
            List<Path> hidden,
            Sandbox.ScratchWork<Path> origin)
            throws IOException, InterruptedException {
        preparation.change(step, detail, () -> {
            byte[] archive = run.sandbox()
                    .withScratch(scratch -> HostArchive.of(
                            origin.in(scratch),
                            ref,
                            scratch,
                            hidden,
                            run.request().limits().setup()));
            run.sandbox().write(List.of(new SandboxFile(SandboxFile.Root.HOME, directory + ".tar", archive, false)));
        });
    }

    private Path cloneOnLauncher(RepositoryUrl.Remote remote, RunRequest.Source source, String field, Path scratch)
            throws IOException, InterruptedException {
        TokenScript.run(
                Scripts.git("clone", remote.url(), "clone", Objects.toString(source.ref(), ""), "1"),
                run.credentials().forGit(source),
                scratch,
                new TimeLimit("Cloning " + remote.url(), run.request().limits().setup()),
                "Cloning %s failed. Check the url, ref and tokenSecret in %s.".formatted(remote.url(), field));
        return scratch.resolve("clone");
    }

    private String inHome(String path) {
        return run.sandbox().home() + "/" + path;
    }
}
