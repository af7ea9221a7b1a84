package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.NetworkControl;
import dev.reins.sandboxes.Restraints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Confines a command with bubblewrap.
 *
 * <p>Under root, a user namespace made by bubblewrap would leave the job root on the host. So root makes the mounts,
 * whose sources may be closed to everyone else; then the job takes an unprivileged uid and makes the user namespace.
 */
final class Bubblewrap implements Confinement {
    /** Next to nobody's, which other daemons share, and given to no account by Debian, Fedora or systemd. */
    private static final int HOST_ID_UNDER_ROOT = 65533;

    private static final String ID = "1000";
    private static final String HOSTNAME = "sandbox";
    private static final Path TOOLS = Path.of("/opt/reins");
    private static final Path DESK = TOOLS.resolve(".desk");
    private static final View VIEW = new View(
            "/workspace",
            "/home/agent",
            "/tmp",
            "agent",
            "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin");

    /** PID 1: it reaps orphans, its exit ends them all, and it adds no "Killed" to the job's stderr. */
    private static final String INIT = "exec 4>&2 2>/dev/null; (exec \"$@\" 2>&4 4>&-); exit";

    private static final Map<String, String> GENERATED_ETC = Map.of(
            "passwd",
            "%s:x:%s:%s::%s:/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n"
                    .formatted(VIEW.user(), ID, ID, VIEW.home()),
            "group",
            "%s:x:%s:\nnogroup:x:65534:\n".formatted(VIEW.user(), ID));

    private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64");

    /** Named one by one: the rest of /etc, and of /etc/ssl and /etc/pki, may hold secrets. */
    private static final List<String> HOST_ETC = List.of(
            "alternatives",
            "ld.so.cache",
            "os-release",
            "resolv.conf",
            "nsswitch.conf",
            "services",
            "protocols",
            "ssl/certs",
            "ssl/cert.pem",
            "ssl/openssl.cnf",
            "ca-certificates/extracted",
            "pki/ca-trust/extracted",
            "pki/tls/certs",
            "pki/tls/cert.pem",
            "pki/tls/openssl.cnf",
            "crypto-policies");

    private static final List<String> RESERVED =
            List.of(VIEW.workspace(), VIEW.home(), VIEW.tmp(), TOOLS.toString(), "/etc", "/proc", "/dev");

    private final boolean root = new UnixSystem().getUid() == 0;
    private final List<Path> mounts;
    private final List<Path> hidden;

    Bubblewrap(List<Path> mounts, List<Path> hidden) {
        this.mounts = mounts.stream()
                .map(mount -> mount.toAbsolutePath().normalize())
                .sorted()
                .distinct()
                .toList();
        this.hidden = hidden;
    }

    @Override
    public boolean isolates() {
        return true;
    }

    @Override
    public Optional<NetworkControl> networkControl() {
        boolean hasRelay = Stream.of(VIEW.path().split(":"))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, ClosedNetwork.RELAY)));
        return Optional.of(new NetworkControl(hasRelay ? null : ClosedNetwork.RELAY, null));
    }

    @Override
    public OptionalInt owner() {
        return root ? OptionalInt.of(HOST_ID_UNDER_ROOT) : OptionalInt.empty();
    }

    @Override
    public void furnish(Layout layout) throws IOException {
        for (var file : GENERATED_ETC.entrySet()) {
            Trees.publish(
                    layout.directory().resolve(file.getKey()), file.getValue().getBytes(UTF_8));
        }
        // Some programs look their own host name up, and fail or stall if it has no address.
        Path hosts = Path.of("/etc/hosts");
        String known = Files.exists(hosts) ? new String(Files.readAllBytes(hosts), UTF_8) : "";
        Trees.publish(layout.directory().resolve("hosts"), (known + "\n127.0.0.1 " + HOSTNAME + "\n").getBytes(UTF_8));
    }

    @Override
    public View view(Layout layout) {
        return VIEW;
    }

    @Override
    public String toolPath(Path tool) {
        return TOOLS.resolve(tool.toAbsolutePath().normalize().getFileName()).toString();
    }

    @Override
    public String remedy(String failure) {
        return Remedies.forBubblewrap(failure, Remedies::sysctl);
    }

    @Override
    public String deskPath(Desk desk) {
        return DESK.toString();
    }

    @Override
    public List<String> wrapper(Layout layout, SpoolFiles files, JobSpec spec) throws IOException {
        List<Destination> allowed = spec.restraints().network();
        ClosedNetwork wayOut = allowed == null || allowed.isEmpty() ? null : new ClosedNetwork(allowed);
        var argv = new ArrayList<String>(wayOut == null ? List.of() : wayOut.outside());
        argv.addAll(enclosure(mountArguments(layout, files, spec), allowed != null));
        if (wayOut != null) {
            argv.addAll(wayOut.inside());
        }
        return argv;
    }

    /** It has no HOME: a second writable overlay of that would spoil the work directory of the job's own. */
    @Override
    public List<String> onlooker(Layout layout) throws IOException {
        MountTable table = systemMounts(layout);
        Optional<Overlay> overlay = Overlay.of(layout.workspace());
        if (overlay.isPresent()) {
            table.overlay(overlay.get(), Path.of(VIEW.workspace()), true);
        } else {
            table.show(layout.workspace(), Path.of(VIEW.workspace()));
        }
        var arguments = new ArrayList<>(table.arguments());
        add(arguments, "--perms 1777 --tmpfs " + VIEW.tmp());
        return enclosure(arguments, false);
    }

    private List<String> enclosure(List<String> mountArguments, boolean ownNetwork) {
        var argv = new ArrayList<String>();
        add(argv, "bwrap --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --hostname " + HOSTNAME);
        add(argv, "--as-pid-1 --new-session --die-with-parent --chdir / --clearenv --setenv PATH " + VIEW.path());
        add(
                argv,
                root
                        ? "--cap-drop ALL --cap-add CAP_SETUID --cap-add CAP_SETGID"
                        : "--unshare-user --uid %s --gid %s".formatted(ID, ID));
        if (ownNetwork) {
            argv.add("--unshare-net");
        }
        add(argv, "--proc /proc --dev /dev --perms 1777 --tmpfs /dev/shm");
        argv.addAll(mountArguments);
        add(argv, "--remount-ro /");
        argv.addAll(List.of("/bin/sh", "-c", INIT, "init"));
        if (root) {
            // After PID 1, which stays root: bubblewrap, having shed its capabilities, could not kill another uid's.
            add(
                    argv,
                    "setpriv --reuid %d --regid %d --clear-groups --inh-caps -all"
                            .formatted(HOST_ID_UNDER_ROOT, HOST_ID_UNDER_ROOT));
            add(argv, "unshare --user --map-user %s --map-group %s".formatted(ID, ID));
        }
        return argv;
    }

    private static void add(List<String> argv, String fixedWords) {
        argv.addAll(List.of(fixedWords.split(" ")));
    }

    private MountTable systemMounts(Layout layout) throws IOException {
        // The sandbox may have been made under another launcher's root.
        var table = new MountTable(Stream.concat(
                        hidden.stream(), Stream.ofNullable(layout.directory().getParent()))
                .toList());
        for (String directory : SYSTEM) {
            table.mirror(Path.of(directory));
        }
        for (String name : HOST_ETC) {
            table.showIfPresent(Path.of("/etc", name));
        }
        for (String name : List.of("passwd", "group", "hosts")) {
            table.show(layout.directory().resolve(name), Path.of("/etc", name));
        }
        return table;
    }

    private List<String> mountArguments(Layout layout, SpoolFiles files, JobSpec spec) throws IOException {
        MountTable table = systemMounts(layout);
        Restraints restraints = spec.restraints();
        for (var file : restraints.etcFiles().entrySet()) {
            Trees.publish(files.etcFile(file.getKey()), file.getValue().getBytes(UTF_8));
            table.show(files.etcFile(file.getKey()), Path.of("/etc", file.getKey()));
        }
        if (restraints.hasDesk()) {
            table.show(files.desk().directory(), DESK);
        }
        if (restraints.network() != null) {
            Trees.ensureDirectory(files.sockets());
            table.show(files.sockets(), ClosedNetwork.SOCKETS);
        }
        var own = Map.of(
                Path.of(VIEW.workspace()), layout.workspace(),
                Path.of(VIEW.home()), layout.home(),
                Path.of(VIEW.tmp()), layout.tmp());
        for (var directory : own.entrySet()) {
            boolean readOnly =
                    restraints.readOnlyWorkspace() && directory.getValue().equals(layout.workspace());
            Optional<Overlay> overlay = Overlay.of(directory.getValue());
            if (overlay.isPresent()) {
                table.overlay(overlay.get(), directory.getKey(), readOnly);
            } else if (readOnly) {
                table.show(directory.getValue(), directory.getKey());
            } else {
                table.share(directory.getValue(), directory.getKey());
            }
        }
        for (Path mount : mounts) {
            checkMount(mount, table);
            for (var directory : own.entrySet()) {
                if (mount.startsWith(directory.getKey())) {
                    // Bubblewrap would make this mount point through any link that an earlier job left on the way.
                    Path point = directory.getValue().resolve(directory.getKey().relativize(mount));
                    Optional<Overlay> overlay = Overlay.of(directory.getValue());
                    if (overlay.isPresent()) {
                        overlay.get().uncover(point, owner());
                    }
                    Trees.ensureDirectories(layout.directory(), Objects.requireNonNull(point.getParent()), owner());
                    Trees.refuseLink(point);
                }
            }
            table.show(mount, mount);
        }
        var toolsByPath = new HashMap<String, Path>();
        for (Path tool : spec.tools()) {
            checkReadable(tool);
            Path other = toolsByPath.put(toolPath(tool), tool);
            if (other != null && !Files.isSameFile(other, tool)) {
                throw new IOException("The tools %s and %s have the same name. Rename one.".formatted(other, tool));
            }
            table.show(tool, Path.of(toolPath(tool)));
        }
        return table.arguments();
    }

    private void checkMount(Path mount, MountTable table) throws IOException {
        for (String reserved : RESERVED) {
            if (Path.of(reserved).startsWith(mount)) {
                throw new IOException("The mount %s would cover the sandbox's own %s. Mount paths below it instead."
                        .formatted(mount, reserved));
            }
        }
        checkReadable(mount);
        if (table.hides(mount)) {
            throw new IOException("The mount %s is in the data directory or is a secret. Move it, or do not mount it."
                    .formatted(mount));
        }
    }

    private void checkReadable(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new IOException(
                    "%s cannot be shown in the sandbox, as it does not exist. Correct the path.".formatted(path));
        }
        if (root && !Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ)) {
            throw new IOException(
                    "Jobs do not run as root, so they cannot read %s. Run `chmod -R o+rX` on it.".formatted(path));
        }
    }
}
