package dev.reins.sandboxes.docker;

import dev.reins.sandboxes.Abilities;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.Visitor;
import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.docker.Containers.Container;
import dev.reins.sandboxes.remote.BoxOptions;
import dev.reins.sandboxes.remote.GuardTrust;
import dev.reins.sandboxes.remote.RemoteSandbox;
import dev.reins.sandboxes.remote.RemoteVisitor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The {@code docker} provider: each sandbox is a container of Docker's or Podman's, and its place is that container's name. */
public final class DockerProvider implements SandboxProvider {
    private static final Set<String> BUILT_IN_NETWORKS = Set.of("bridge", "host", "none");

    private final DockerSettings settings;
    private final Engine engine;
    private final Containers containers;
    private final DockerSnapshots snapshots;
    private final DockerVolumes volumes;
    private final ToolShelf tools;

    public DockerProvider(DockerSettings settings) {
        this.settings = settings;
        engine = new Engine(() -> EngineAddress.ofThisProcess().find(settings.host()));
        containers = new Containers(engine, settings);
        var images = new Images(engine);
        snapshots = new DockerSnapshots(containers, images);
        volumes = new DockerVolumes(engine);
        tools = new ToolShelf(containers, images);
    }

    @Override
    public String name() {
        return "docker";
    }

    @Override
    public boolean isolates() {
        return true;
    }

    @Override
    public Abilities abilities() {
        return new Abilities(true, false, true, true, null);
    }

    @Override
    public Optional<String> site() {
        try {
            return Optional.of("docker-" + tools.ensure());
        } catch (IOException _) {
            // The probe says why.
            return Optional.empty();
        }
    }

    @Override
    public Optional<HostRoute> hostRoute() throws IOException {
        return Optional.of(HostRoutes.find(engine, settings.network()));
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
        return Optional.of(new DockerUpkeep(containers, snapshots, volumes));
    }

    /** It starts no container, since that may take a download. */
    @Override
    public Optional<String> probe() {
        try {
            tools.ensure();
            if (!BUILT_IN_NETWORKS.contains(settings.network())
                    && engine.get("/networks/" + Engine.encode(settings.network()))
                            .isMissing()) {
                return Optional.of(
                        "The container engine has no network named %s. Create it, or change providers.docker.network."
                                .formatted(settings.network()));
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public String placeFor(String name) {
        if (!Containers.NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a sandbox. Use letters, digits, dots, dashes and underscores.".formatted(name));
        }
        return name;
    }

    @Override
    public Sandbox create(String place, FencingToken token, SandboxSpec spec) throws IOException {
        Optional<Container> found = containers.find(placeFor(place));
        Container container = found.isPresent() ? found.get() : containers.create(place, plan(place, spec));
        if (!container.running()) {
            containers.start(place, container);
        }
        return RemoteSandbox.create(new DockerBox(engine, container.id()), place, token, options(container));
    }

    private Containers.Plan plan(String name, SandboxSpec spec) throws IOException {
        Images.Image image = snapshots.imageFor(spec);
        tools.ensure();
        String store = spec.volume();
        return new Containers.Plan(
                image.id(),
                Map.of(
                        Labels.SANDBOX,
                        name,
                        Labels.BASE,
                        Objects.requireNonNullElse(spec.image(), settings.image()),
                        Labels.USER,
                        image.user(),
                        Labels.CONFIGURED,
                        Boolean.toString(spec.image() == null || spec.image().equals(settings.image())),
                        Labels.BASE_BYTES,
                        Long.toString(image.baseBytes()),
                        Labels.STORE,
                        Objects.requireNonNullElse(store, "")),
                store == null ? List.of(ToolShelf.READ_ONLY) : List.of(ToolShelf.READ_ONLY, volumes.bind(store)));
    }

    @Override
    public Optional<Sandbox> find(String place, FencingToken token) throws IOException {
        Optional<Container> container = containers.find(place).filter(Container::running);
        return container.isEmpty()
                ? Optional.empty()
                : RemoteSandbox.find(
                        new DockerBox(engine, container.get().id()), place, token, options(container.get()));
    }

    @Override
    public boolean has(String place) throws IOException {
        return containers.find(place).isPresent();
    }

    @Override
    public Optional<Visitor> visit(String place, boolean wake) throws IOException {
        Container container = containers.find(place).filter(Container::running).orElse(null);
        if (container == null) {
            return Optional.empty();
        }
        var box = new DockerBox(engine, container.id());
        return RemoteVisitor.of(box, place, new ExecPort.Network(box, container.sharesHostsNetwork()));
    }

    private BoxOptions options(Container container) {
        return BoxOptions.DEFAULT
                .asSealed()
                // Scripts reach it as root, by a way that no job can come between.
                .withGuardTrust(
                        Boolean.parseBoolean(container.label(Labels.CONFIGURED))
                                ? GuardTrust.Question::ask
                                : GuardTrust.NONE)
                .withImageUser(container.label(Labels.USER))
                .withVolume(container.label(Labels.STORE).isEmpty() ? null : DockerVolumes.MOUNT)
                .withTools((_, tool, _) -> tools.supply(tool));
    }

    @Override
    public Map<String, String> list(String namePrefix) throws IOException {
        return containers.names().stream()
                .filter(name -> name.startsWith(namePrefix))
                .collect(Collectors.toMap(name -> name, name -> name));
    }

    @Override
    public void destroy(String place) throws IOException {
        Optional<Container> container = containers.find(place);
        if (container.isPresent()) {
            containers.remove(container.get().id());
        }
    }

    @Override
    public void close() {
        engine.close();
    }
}
