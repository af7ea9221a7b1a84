package dev.reins.launcher.run;

import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.snapshots.SnapshotName;
import dev.reins.launcher.source.HostStamp;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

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
    private static final List<List<String>> SCRIPTS =
            List.of(Scripts.git("clone", ""), Scripts.git("warm", ""), Scripts.argv("seal"), Scripts.argv("patch"));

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
                List.of(SCRIPTS, snapshots().base(spec), credentials.variables(), hostStamp()));
    }

    /** The source, if only a job in the sandbox can tell how it stands: the launcher itself contacts no such URL. */
    Optional<RepositoryUrl.Remote> remote() {
        return url().filter(RepositoryUrl.Remote.class::isInstance).map(RepositoryUrl.Remote.class::cast);
    }

    /** One of the actions of {@code warm.sh}, which need not ask the source. */
    static JobSpec job(String action) {
        return Steps.plainJob(Scripts.git("warm", "", action, "", ""), Map.of(), Map.of());
    }

    /** As {@link #job}, with the source and its token. */
    JobSpec jobAtSource(String action) {
        RunRequest.Source source = request.workspace().source();
        return source == null || remote().isEmpty()
                ? job(action)
                : new RunNetwork(request, provider)
                        .forRepository(
                                Steps.plainJob(
                                        Scripts.git(
                                                "warm",
                                                remote().get().url(),
                                                action,
                                                Objects.toString(source.ref(), ""),
                                                Objects.toString(source.depth(), "")),
                                        Map.of(),
                                        credentials.forGit(source)),
                                remote().get());
    }

    /** Checks the snapshot that the sandbox was made from, and readies its checkout. */
    JobSpec resumption() {
        JobSpec check = jobAtSource("resume");
        return Steps.plainJob(
                Stream.concat(check.argv().stream(), Scripts.argv("settle").stream())
                        .toList(),
                check.env(),
                check.secrets());
    }

    private String hostStamp() throws IOException, InterruptedException {
        RunRequest.Source source = request.workspace().source();
        LauncherSettings settings = services.settings();
        return source != null && url().orElseThrow() instanceof RepositoryUrl.OnHost host
                ? HostStamp.of(
                        HostPaths.permitted(host.path(), key.tenant(), settings),
                        source.ref(),
                        settings.hidden(),
                        STAMP_PATIENCE)
                : "";
    }

    private Optional<RepositoryUrl> url() {
        return Optional.ofNullable(request.workspace().source())
                .map(source -> RepositoryUrl.parse("workspace.source.url", source.url()));
    }
}
