package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.Abilities;
import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.EgressFilter;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.NetworkControl;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.Visitor;
import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.remote.Box;
import dev.reins.sandboxes.remote.BoxOptions;
import dev.reins.sandboxes.remote.RemoteSandbox;
import dev.reins.sandboxes.remote.RemoteVisitor;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sandboxes in Daytona's cloud. A place is the sandbox's name there. See docs/daytona.md. */
public final class DaytonaProvider implements SandboxProvider {

    private static final Duration PROBE_PATIENCE = Duration.ofSeconds(5);
    private static final Duration VISIT_PATIENCE = Duration.ofSeconds(40);
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*");

    private final DaytonaAccount account;
    private final DaytonaSettings settings;
    private final DaytonaClient client;
    private final Lifecycle lifecycle;
    private final DaytonaSnapshots snapshots;
    private final DaytonaVolumes volumes;
    private final KeepAlive keepAlive;

    public DaytonaProvider(DaytonaAccount account, DaytonaSettings settings) {
        this.account = account;
        this.settings = settings;
        client = new DaytonaClient(account, settings.patience());
        lifecycle = new Lifecycle(client);
        snapshots = new DaytonaSnapshots(client, lifecycle, settings.snapshot());
        volumes = new DaytonaVolumes(client, lifecycle, settings);
        keepAlive = new KeepAlive(client, settings.keepAlive());
    }

    @Override
    public String name() {
        return "daytona";
    }

    @Override
    public boolean isolates() {
        return true;
    }

    @Override
    public Abilities abilities() {
        return new Abilities(false, true, true, false, new NetworkControl(null, Firewall.MAX_HOSTS));
    }

    /** From the configuration alone, so that neither an outage nor a new key changes it. */
    @Override
    public Optional<String> site() {
        return Optional.of(
                ("daytona " + account.apiUrl() + " " + Objects.toString(account.organization(), "")).strip());
    }

    @Override
    public Optional<HostRoute> hostRoute() {
        return Optional.empty();
    }

    @Override
    public Optional<EgressFilter> egressFilter() {
        return Optional.of(
                new EgressFilter(
                        "Internet is restricted",
                        "On billing tiers 1 and 2, Daytona blocks all hosts but a fixed list, which has Anthropic and OpenAI and lacks x.ai. Raise the organisation's tier, use a model on that list, or use another provider. On a higher tier, check the model's baseUrl."));
    }

    @Override
    public Optional<Snapshots> snapshots() {
        return Optional.of(snapshots);
    }

    @Override
    public Optional<Volumes> volumes() {
        return Optional.of(volumes);
    }

    @Override
    public Optional<Upkeep> upkeep() {
        return Optional.of(new DaytonaUpkeep(client, snapshots, settings));
    }

    /** One read, as a sandbox would be billed. */
    @Override
    public Optional<String> probe() {
        try {
            var quick = new DaytonaSnapshots(client.withPatience(PROBE_PATIENCE), lifecycle, settings.snapshot());
            Refusals.explaining(() -> quick.named(SandboxSpec.DEFAULT));
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(Objects.toString(e.getMessage()));
        }
    }

    @Override
    public String placeFor(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a sandbox. Use letters, digits, dots, dashes and underscores.".formatted(name));
        }
        return name;
    }

    @Override
    public Sandbox create(String place, FencingToken token, SandboxSpec spec) throws IOException {
        return Refusals.explaining(() -> {
            SandboxInfo sandbox = lifecycle.create(describe(place, spec), Labels.identity(place));
            keepAlive.hold(place, sandbox.id(), token);
            return introduced(RemoteSandbox.create(new DaytonaBox(client, sandbox), place, token, options(sandbox)));
        });
    }

    private DaytonaClient.NewSandbox describe(String place, SandboxSpec spec) throws IOException {
        Map<String, String> labels = new HashMap<>(Labels.identity(place));
        String snapshot = snapshots.named(spec).name();
        labels.put(Labels.BASE, snapshot);
        if (spec.warm() != null) {
            labels.put(Labels.WARM, spec.warm());
            snapshot = DaytonaSnapshots.nameInDaytona(spec.warm());
        }
        List<SandboxInfo.Mount> mounts = List.of();
        if (spec.volume() != null) {
            mounts = List.of(volumes.mount(spec.volume()));
            labels.put(Labels.VOLUME, mounts.getFirst().volumeId());
            labels.put(Labels.STORE, spec.volume());
        }
        return new DaytonaClient.NewSandbox(
                place, snapshot, labels, mounts, settings.autoStopMinutes(), false, Firewall.allowing(spec.firewall()));
    }

    @Override
    public void setFirewall(String place, @Nullable List<Destination> allowed) throws IOException {
        Refusals.explaining(() -> {
            Firewall.allowing(allowed).impose(client, ours(place).orElseThrow(() -> new Box.Gone("it was deleted")));
            return place;
        });
    }

    /** Starts it, if it has stopped. */
    @Override
    public Optional<Sandbox> find(String place, FencingToken token) throws IOException {
        return Refusals.explaining(() -> {
            Optional<SandboxInfo> found = ours(place);
            if (found.isPresent() && !found.get().isRunning()) {
                found = lifecycle.start(found.get().id()).filter(SandboxInfo::isRunning);
            }
            if (found.isEmpty()) {
                return Optional.empty();
            }
            keepAlive.hold(place, found.get().id(), token);
            Optional<Sandbox> taken =
                    RemoteSandbox.find(new DaytonaBox(client, found.get()), place, token, options(found.get()));
            return taken.isPresent() ? Optional.of(introduced(taken.get())) : taken;
        });
    }

    @Override
    public boolean has(String place) throws IOException {
        return NAME.matcher(place).matches()
                && client.withPatience(VISIT_PATIENCE)
                        .sandbox(place)
                        .filter(Labels::isOurs)
                        .isPresent();
    }

    @Override
    public Optional<Visitor> visit(String place, boolean wake) throws IOException {
        DaytonaClient brief = client.withPatience(VISIT_PATIENCE);
        return Refusals.explaining(() -> {
            Optional<SandboxInfo> found = brief.sandbox(place).filter(Labels::isOurs);
            if (wake && found.isPresent() && !found.get().isRunning()) {
                found = new Lifecycle(brief).start(found.get().id());
            }
            SandboxInfo sandbox = found.filter(SandboxInfo::isRunning).orElse(null);
            return sandbox == null
                    ? Optional.empty()
                    : RemoteVisitor.of(new DaytonaBox(brief, sandbox), place, new Preview.Network(brief, sandbox.id()));
        });
    }

    /** Has its {@link GuardLabel} written, if that is due, before any job can run. */
    private static Sandbox introduced(Sandbox sandbox) throws IOException {
        sandbox.guard();
        return sandbox;
    }

    private BoxOptions options(SandboxInfo sandbox) {
        return BoxOptions.DEFAULT
                .withGuardTrust(new GuardLabel(client, sandbox))
                .withVolume(sandbox.mounts().isEmpty() ? null : DaytonaVolumes.MOUNT_PATH);
    }

    @Override
    public void release(String place, FencingToken token) {
        keepAlive.release(place, token);
    }

    /** It lags by a few seconds, as Daytona's does. */
    @Override
    public Map<String, String> list(String namePrefix) throws IOException {
        return client.sandboxes(Labels.EVERY_SANDBOX).stream()
                .filter(Labels::isOurs)
                .map(SandboxInfo::name)
                .filter(name -> name.startsWith(namePrefix))
                .distinct()
                .collect(Collectors.toMap(name -> name, name -> name));
    }

    @Override
    public void destroy(String place) throws IOException {
        keepAlive.forget(place);
        Optional<SandboxInfo> sandbox = ours(place);
        if (sandbox.isPresent()) {
            lifecycle.destroy(sandbox.get().id());
        }
    }

    private Optional<SandboxInfo> ours(String place) throws IOException {
        return client.sandbox(place).filter(Labels::isOurs);
    }

    @Override
    public void close() {
        keepAlive.close();
        client.close();
    }
}
