package dev.reins.launcher.run;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.snapshots.SnapshotName;
import dev.reins.launcher.source.HostStamp;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.launcher.source.TokenScript;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** All that shapes a run's sandbox up to the end of its setup commands, and so names its snapshot. */
record SnapshotRecipe(
        RunKey key,
        RunRequest request,
        Credentials credentials,
        Services services,
        SandboxProvider provider,
        SandboxSpec spec,
        FencingToken token) {
    /** A request that has this variable neither uses a snapshot nor leaves one. */
    static final String OPT_OUT = "REINS_NO_SNAPSHOT";

    private static final Duration STAMP_PATIENCE = Duration.ofSeconds(20);

    /** A release that changes these cannot vouch for what an earlier one saved. */
    private static final List<List<String>> SCRIPTS = List.of(
            Scripts.git("clone", ""),
            Scripts.git("refs", ""),
            Scripts.argv("warm"),
            Scripts.argv("seal"),
            Scripts.argv("patch"));

    boolean isWorthwhile() {
        RunRequest.Workspace workspace = request.workspace();
        return !(workspace.setup().isEmpty() && workspace.packages().isEmpty())
                && !request.env().containsKey(OPT_OUT)
                && services.settings().snapshots().enabled()
                && provider.snapshots().isPresent();
    }

    Snapshots snapshots() {
        return provider.snapshots().orElseThrow();
    }

    /** As things stand now. Skills have no part in it, since they are installed afresh for each run. */
    SnapshotName name() throws IOException, InterruptedException {
        RunRequest.Workspace workspace = request.workspace();
        return SnapshotName.first(
                services.sandboxNames().prefix(),
                Arrays.asList(
                        key.tenant(),
                        provider.name(),
                        spec.image(),
                        spec.snapshot(),
                        request.sandbox().network(),
                        workspace.source(),
                        workspace.files(),
                        workspace.packages(),
                        workspace.setup(),
                        request.env(),
                        credentials.variables().keySet().stream().sorted().toList()),
                List.of(SCRIPTS, snapshots().base(spec), credentials.variables(), sourceStamp()));
    }

    /** Whether a job in the sandbox tells how the source stands. Otherwise that is a part of the snapshot's name. */
    boolean asksFromSandbox() {
        RunRequest.Source source = request.workspace().source();
        return source != null && source.tokenSecret() == null && url(source) instanceof RepositoryUrl.Remote;
    }

    /** One of the actions of {@code warm.sh}. */
    JobSpec job(String action) {
        return job(action, "");
    }

    /** Checks the snapshot that the sandbox was made from, and readies its checkout. */
    JobSpec resumption() {
        return job("resume", Scripts.load("settle"));
    }

    private JobSpec job(String action, String then) {
        List<String> argv = new ArrayList<>(Scripts.argv("warm", action, then));
        if (!asksFromSandbox() || action.equals("unseal")) {
            return Steps.plainJob(argv, Map.of(), Map.of());
        }
        RunRequest.Source source = Objects.requireNonNull(request.workspace().source());
        argv.addAll(lister(source));
        return new RunNetwork(request, provider)
                .forRepository(Steps.plainJob(argv, Map.of(), Map.of()), (RepositoryUrl.Remote) url(source));
    }

    private static List<String> lister(RunRequest.Source source) {
        return Scripts.git(
                "refs",
                ((RepositoryUrl.Remote) url(source)).url(),
                Objects.toString(source.ref(), ""),
                Objects.toString(source.depth(), ""));
    }

    private String sourceStamp() throws IOException, InterruptedException {
        RunRequest.Source source = request.workspace().source();
        LauncherSettings settings = services.settings();
        if (source == null || asksFromSandbox()) {
            return "";
        } else if (url(source) instanceof RepositoryUrl.OnHost host) {
            return HostStamp.of(
                    HostPaths.permitted(host.path(), key.tenant(), settings),
                    source.ref(),
                    settings.hidden(),
                    STAMP_PATIENCE);
        }
        return Sha256.hex(TokenScript.run(
                lister(source),
                credentials.forGit(source),
                Path.of("/"),
                new TimeLimit("Listing the source's refs", STAMP_PATIENCE),
                "The launcher cannot list the source's refs."));
    }

    private static RepositoryUrl url(RunRequest.Source source) {
        return RepositoryUrl.parse("workspace.source.url", source.url());
    }
}
